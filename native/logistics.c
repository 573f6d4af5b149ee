// LogisticsPost: kernels/logistics as a Node2D. docs/kernels/logistics.md lists calls and errors.
//
// Each call checks its arguments first, so a refusal changes only `last_error`.
#include <string.h>

#include "host.h"
#include "logistics_kernel.h"

#define ERROR_NONE 0
#define ERROR_MEMORY 16 // Python raises MemoryError, and so has no code for it

// The kernel's tables for one map. Its cells have a ring of wall round the map.
typedef struct {
    int64_t width, height, seed, tick;
    int64_t road_count, site_count, worker_count, job_count;
    uint8_t kinds[MAX_SIDE * MAX_SIDE];
    int32_t roads[MAX_CELLS], scratch[MAX_CELLS], site_cells[MAX_SITES];
    int32_t sites[MAX_SITES][SITE_COLUMNS];
    int32_t jobs[MAX_JOBS][JOB_COLUMNS];
    int32_t workers[MAX_WORKERS][WORKER_COLUMNS];
    uint8_t walkable[MAX_CELLS];
    uint8_t taken_ids[MAX_JOB_ID / 8 + 1]; // a bit each
    uint16_t fields[][MAX_CELLS];          // one for each site
} World;

typedef struct {
    int64_t last_error, snapshots;
    World *world;
    float snapshot[MAX_WORKERS * SNAPSHOT_FLOATS];
    int32_t answer[MAX_SITES];
} Post;

static bool refused(Post *self, int64_t error) {
    self->last_error = error;
    return error != ERROR_NONE;
}

static bool has_no_map(Post *self) {
    return refused(self, self->world ? ERROR_NONE : ERROR_NOT_CONFIGURED);
}

static Value last_error(void *self, const Value *arguments) {
    return INT(((Post *)self)->last_error);
}

// The map

typedef struct {
    Span kinds;
    int64_t width, height, worker_count, seed;
} Plan;

static int64_t count_kind(Plan plan, uint8_t kind) {
    const uint8_t *kinds = plan.kinds.data;
    int64_t count = 0;
    for (int64_t index = 0; index < plan.kinds.count; index++) count += kinds[index] == kind;
    return count;
}

static int64_t check_plan(Plan plan) {
    if (!within(plan.width, 1, MAX_SIDE) || !within(plan.height, 1, MAX_SIDE) ||
        plan.kinds.count != plan.width * plan.height)
        return ERROR_MAP_SIZE;
    int64_t roads = count_kind(plan, ROAD), sources = count_kind(plan, SOURCE);
    int64_t sites = sources + count_kind(plan, DESTINATION);
    if (count_kind(plan, WALL) + roads + sites != plan.kinds.count) return ERROR_MAP_CELL;
    if (!within(sources, 1, sites - 1) || sites > MAX_SITES) return ERROR_MAP_SITES;
    if (!within(plan.worker_count, 1, MAX_WORKERS) || plan.worker_count > roads)
        return ERROR_WORKER_COUNT;
    return within(plan.seed, 0, UINT32_MAX) ? ERROR_NONE : ERROR_SEED;
}

static void restart(World *world) {
    memcpy(world->scratch, world->roads, world->road_count * sizeof(*world->roads));
    logistics_spread(world->scratch, world->road_count, world->seed, *world->workers,
                     world->worker_count);
    for (int site = 0; site < world->site_count; site++) {
        world->sites[site][SITE_FIRST] = world->sites[site][SITE_LAST] = NONE;
        world->sites[site][SITE_STOCK] = 0;
    }
    memset(world->taken_ids, 0, sizeof(world->taken_ids));
    world->tick = world->job_count = 0;
}

static World *world_from(Plan plan) {
    int64_t site_count = count_kind(plan, SOURCE) + count_kind(plan, DESTINATION);
    World *world = host_allocate(sizeof(World) + site_count * sizeof(*world->fields));
    if (!world) return NULL;
    world->width = plan.width;
    world->height = plan.height;
    world->seed = plan.seed;
    world->worker_count = plan.worker_count;
    world->road_count = count_kind(plan, ROAD);
    memcpy(world->kinds, plan.kinds.data, plan.kinds.count);
    world->site_count = logistics_survey(world->kinds, plan.width, plan.height, world->walkable,
                                         world->roads, world->site_cells);
    for (int site = 0; site < site_count; site++)
        logistics_flood(world->walkable, plan.width + 2, (plan.width + 2) * (plan.height + 2),
                        world->site_cells[site], world->fields[site], world->scratch);
    restart(world);
    return world;
}

static Value configure(void *data, const Value *arguments) {
    Post *self = data;
    Plan plan = {arguments[0].span, arguments[1].integer, arguments[2].integer,
                 arguments[3].integer, arguments[4].integer};
    if (refused(self, check_plan(plan))) return INT(self->last_error);
    World *world = world_from(plan);
    if (!refused(self, world ? ERROR_NONE : ERROR_MEMORY)) {
        host_release(self->world);
        self->world = world;
    }
    return INT(self->last_error);
}

static Value reset(void *data, const Value *arguments) {
    Post *self = data;
    if (!has_no_map(self)) restart(self->world);
    return INT(self->last_error);
}

// Jobs

static int64_t site_at(const World *world, int64_t x, int64_t y, uint8_t kind) {
    if (!within(x, 0, world->width - 1) || !within(y, 0, world->height - 1)) return NONE;
    if (world->kinds[y * world->width + x] != kind) return NONE;
    int64_t site = 0;
    while (world->site_cells[site] != (y + 1) * (world->width + 2) + x + 1) site++;
    return site;
}

static int64_t check_job(const World *world, int64_t id, int64_t source, int64_t destination) {
    if (!within(id, 1, MAX_JOB_ID)) return ERROR_JOB_ID;
    if (world->taken_ids[id / 8] & 1 << id % 8) return ERROR_DUPLICATE_ID;
    if (source == NONE) return ERROR_NOT_A_SOURCE;
    if (destination == NONE) return ERROR_NOT_A_DESTINATION;
    if (world->fields[destination][world->site_cells[source]] == FAR) return ERROR_NO_ROUTE;
    if (!logistics_is_served(world->fields[source], *world->workers, world->worker_count))
        return ERROR_NO_WORKER;
    return world->job_count < MAX_JOBS ? ERROR_NONE : ERROR_CAPACITY;
}

static Value submit_job(void *data, const Value *arguments) {
    Post *self = data;
    if (has_no_map(self)) return INT(self->last_error);
    World *world = self->world;
    int64_t id = arguments[0].integer;
    int64_t source = site_at(world, arguments[1].integer, arguments[2].integer, SOURCE);
    int64_t destination = site_at(world, arguments[3].integer, arguments[4].integer, DESTINATION);
    if (!refused(self, check_job(world, id, source, destination))) {
        world->taken_ids[id / 8] |= 1 << id % 8;
        logistics_enqueue(*world->sites, *world->jobs, world->job_count++, id, source, destination);
    }
    return INT(self->last_error);
}

static Value job(void *data, const Value *arguments) {
    Post *self = data;
    if (has_no_map(self)) return NOTHING;
    int64_t index = self->world->job_count - 1; // a job that is asked about is usually recent
    while (index >= 0 && self->world->jobs[index][JOB_ID] != arguments[0].integer) index--;
    if (refused(self, index >= 0 ? ERROR_NONE : ERROR_UNKNOWN_JOB)) return NOTHING;
    const int32_t *row = self->world->jobs[index];
    self->answer[0] = row[JOB_STAGE];
    self->answer[1] = row[JOB_CARRIER];
    self->answer[2] = row[JOB_STEPS];
    return SPAN(self->answer, 3);
}

// Time

static Value step(void *data, const Value *arguments) {
    Post *self = data;
    if (has_no_map(self)) return INT(self->last_error);
    World *world = self->world;
    int64_t events[MAX_WORKERS][2], signals[MAX_WORKERS][4];
    int64_t count =
        logistics_tick(*world->fields, world->width + 2, *world->sites, world->site_count,
                       *world->jobs, *world->workers, world->worker_count, *events);
    world->tick++;
    // All are copied before the first is sent, since a handler may reset or configure the post.
    for (int index = 0; index < count; index++) {
        const int32_t *row = world->jobs[events[index][0]];
        int64_t signal[] = {row[JOB_ID], row[JOB_CARRIER], world->tick, row[JOB_STEPS]};
        memcpy(signals[index], signal, sizeof(signal));
    }
    for (int index = 0; index < count; index++) host_emit(self, "job_completed", signals[index], 4);
    return INT(ERROR_NONE);
}

static Value tick(void *data, const Value *arguments) {
    Post *self = data;
    return INT(self->world ? self->world->tick : 0);
}

// What a frame shows

static Value worker_snapshot(void *data, const Value *arguments) {
    Post *self = data;
    if (has_no_map(self)) return NOTHING;
    const World *world = self->world;
    self->snapshots++;
    logistics_snapshot(*world->workers, world->worker_count, *world->jobs, world->width + 2,
                       self->snapshot);
    return SPAN(self->snapshot, world->worker_count * SNAPSHOT_FLOATS);
}

static Value inventory(void *data, const Value *arguments) {
    Post *self = data;
    if (has_no_map(self)) return NOTHING;
    for (int site = 0; site < self->world->site_count; site++)
        self->answer[site] = self->world->sites[site][SITE_STOCK];
    return SPAN(self->answer, self->world->site_count);
}

static Value debug_snapshots(void *self, const Value *arguments) {
    return INT(((Post *)self)->snapshots);
}

static void destroy(void *self) { host_release(((Post *)self)->world); }

const Class logistics_class = {
    .name = "LogisticsPost",
    .parent = "Node2D",
    .size = sizeof(Post),
    .destroy = destroy,
    .methods = (const Method[]){
        {"configure", configure, TYPE_INT,
         {{"cells", TYPE_BYTES}, {"width", TYPE_INT}, {"height", TYPE_INT},
          {"worker_count", TYPE_INT}, {"seed", TYPE_INT}}},
        {"reset", reset, TYPE_INT},
        {"submit_job", submit_job, TYPE_INT,
         {{"job_id", TYPE_INT}, {"source_x", TYPE_INT}, {"source_y", TYPE_INT},
          {"destination_x", TYPE_INT}, {"destination_y", TYPE_INT}}},
        {"job", job, TYPE_INT32S, {{"job_id", TYPE_INT}}},
        {"step", step, TYPE_INT},
        {"tick", tick, TYPE_INT},
        {"worker_snapshot", worker_snapshot, TYPE_FLOAT32S},
        {"inventory", inventory, TYPE_INT32S},
        {"last_error", last_error, TYPE_INT},
        {"debug_snapshots", debug_snapshots, TYPE_INT},
        {0},
    },
    .signals = (const Signal[]){
        {"job_completed",
         {{"job_id", TYPE_INT}, {"worker", TYPE_INT}, {"tick", TYPE_INT}, {"steps", TYPE_INT}}},
        {0},
    },
};
