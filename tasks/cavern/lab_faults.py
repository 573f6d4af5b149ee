"""The negative controls of `lab-cavern`. Each breaks the game or its host, and never a campaign."""

from tasks.labs.project import Fault

FAULTS = {
    "no_collision": Fault("game/cavern/world/tiles.gd", "tile.x != ALL_WALL", "false"),
    "open_exit": Fault("game/cavern/world/quest.gd", "open = markers.is_empty()", "open = true"),
    "one_batch": Fault("game/cavern/world/terrain.gd", "PER_TICK := 2", "PER_TICK := 99"),
    "unaccepted_grid": Fault(
        "game/cavern/expedition.gd", "supply.kernel.accept(cave.grid)", "grid_id + 1"
    ),
    "unsaved_candidates": Fault(
        "game/cavern/expedition.gd", "\tinputs.candidates = candidates.positions\n", ""
    ),
    "wrong_grid": Fault("native/cavern_workspace.h", "settings.steps % 2", "0"),
    "unchecked_mask": Fault("native/cavern.c", "return ERROR_MASK_CELL", "return ERROR_NONE"),
    "ignored_cancel": Fault("native/cavern_worker.c", "= worker->handoff.request_id = 0", "= 0"),
    "leaked_workspace": Fault("native/cavern.c", "    host_release(self->workspace);\n", ""),
    "published_on_cancel": Fault(
        "game/cavern/bake/cave_baker.gd", "\t_end(State.CANCELLED)", "\t_publish()"
    ),
    "no_reload": Fault("game/bin/kernels.gdextension", "reloadable=true", "reloadable=false"),
    "stale_bake": Fault(
        "game/cavern/bake/cave_bake_request.tres", "smoothing_steps = 3", "smoothing_steps = 4"
    ),
    "leaked_owner": Fault("game/cavern/cave_kernel.gd", "\t\tadd_child(generator)\n", ""),
    "engine_error": Fault("game/cavern/world/exit.gd", "$Light.color =", "$Lamp.color ="),
}
