"""The negative controls of `lab-logistics`. Each breaks the game or its host, never a campaign."""

from tasks.labs.project import Fault

HOST = "native/logistics.c"
SCENE, DISPATCHER = "game/logistics/logistics.gd", "game/logistics/dispatcher.gd"

FAULTS = {
    "ignored_pause": Fault(DISPATCHER, "post and not paused", "post"),
    "early_replay": Fault(DISPATCHER, "].tick == post.tick()", "].tick >= post.tick()"),
    "snapshot_a_worker": Fault(
        SCENE, "snapshot.slice(", "dispatcher.post.worker_snapshot().slice("
    ),
    "double_signal": Fault(HOST, "host_emit(", "for (int n = 0; n < 2; n++) host_emit("),
    "long_route": Fault(HOST, "world->tick, row[JOB_STEPS]", "world->tick, row[JOB_STEPS] + 2"),
    "ignored_seed": Fault(HOST, "world->seed = plan.seed", "world->seed = 0"),
    "unchecked_id": Fault(HOST, "return ERROR_DUPLICATE_ID", "return ERROR_NONE"),
    "leaked_map": Fault(HOST, "        host_release(self->world);\n", ""),
}
