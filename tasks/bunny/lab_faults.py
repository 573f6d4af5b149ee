"""The negative controls of `lab-bunny`. Each breaks the game or its host, and never a campaign."""

from tasks.labs.project import Fault

MARK, ARMS = "game/bunny/bunny_mark.gd", "game/bunny/arms"

FAULTS = {
    "flipped_bit": Fault("game/bunny/rules.gd", "(bits >> 16)) >> 9)", "(bits >> 16)) >> 9 ^ 1)"),
    "unsent_buffer": Fault(
        f"{ARMS}/native_buffer.gd", "_multimesh.buffer = _field.advance()", "_field.advance()"
    ),
    "upside_down": Fault(f"{ARMS}/arm.gd", "Vector2.ONE) * half", "Vector2.ONE) * -half"),
    "restarting_retune": Fault(MARK, "\t\tarm.retune(speed, gravity)\n", "\t\t_restart(tuned)\n"),
    "live_preset": Fault(
        MARK, "_restart(_applied)", "_restart(preset if preset.count else _applied)"
    ),
    "leaked_arm": Fault(MARK, "arm.free()", "%Field.remove_child(arm)"),
    "unchecked_index": Fault("native/bunny.c", "0, self->count - 1)", "0, self->count)"),
}
