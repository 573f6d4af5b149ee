"""The negative controls of `lab-bunny`. Each breaks the game or its host, and never a campaign."""

from tasks.labs.project import Fault

MARK, ARMS = "game/bunny/bunny_mark.gd", "game/bunny/arms"

FAULTS = {
    "flipped_bit": Fault("game/bunny/rules.gd", "(bits >> 16)) >> 9)", "(bits >> 16)) >> 9 ^ 1)"),
    "unsent_buffer": Fault(
        f"{ARMS}/native_buffer.gd", "_multimesh.buffer = _field.advance()", "_field.advance()"
    ),
    "upside_down": Fault(f"{ARMS}/arm.gd", "Array(uvs)", "Array([uvs[3], uvs[2], uvs[1], uvs[0]])"),
    "restarting_retune": Fault(
        MARK, "arm.retune(speed, gravity)", "_restart(tuned); replayable = false"
    ),
    "live_preset": Fault(
        MARK, "_restart(_applied)", "_restart(preset if preset.count else _applied)"
    ),
    "leaked_arm": Fault(MARK, "arm.free()", "%Field.remove_child(arm)"),
    "unchecked_index": Fault("native/bunny.c", "0, self->count - 1)", "0, self->count)"),
}
