// CavernGenerator: kernels/cavern as a Node. docs/kernels/cavern.md lists the calls and errors.
//
// Each call checks its arguments first, so a refusal returns nothing and changes only `last_error`.
#include <math.h>
#include <string.h>

#include "cavern_worker.h"

typedef struct {
    int64_t last_error;
    Workspace *workspace; // made by the first build
    Worker *worker;       // made by the first submit
    bool worker_refused;  // it could not be made, which is final

    // The grid that classification reads: the accepted one, or else the last one made.
    int64_t accepted_id, width, height;
    uint8_t cells[MAX_CELLS];
    uint8_t flags[MAX_CANDIDATES];
} Generator;

static int64_t check_refinement(Settings settings) {
    if (!within(settings.width, MIN_SIDE, MAX_SIDE) || !within(settings.height, MIN_SIDE, MAX_SIDE))
        return ERROR_DIMENSIONS;
    if (!within(settings.steps, 0, MAX_SMOOTHING)) return ERROR_SMOOTHING;
    if (!within(settings.minimum_region_size, 1, settings.width * settings.height))
        return ERROR_MINIMUM_REGION;
    return ERROR_NONE;
}

static int64_t check_settings(Settings settings) {
    int64_t error = check_refinement(settings);
    if (error) return error;
    if (!within(settings.fill_percent, 0, 100)) return ERROR_FILL;
    return within(settings.seed, 0, UINT32_MAX) ? ERROR_NONE : ERROR_SEED;
}

static int64_t check_mask(Span mask, Settings settings) {
    int64_t error = check_refinement(settings);
    if (error) return error;
    if (mask.count != settings.width * settings.height) return ERROR_MASK_SIZE;
    const uint8_t *cells = mask.data;
    for (int64_t index = 0; index < mask.count; index++)
        if (cells[index] != FLOOR && cells[index] != WALL) return ERROR_MASK_CELL;
    return ERROR_NONE;
}

static int64_t check_candidates(const Generator *self, Span positions, Span radii,
                                double cell_size) {
    if (positions.count != radii.count) return ERROR_SIZE_MISMATCH;
    if (radii.count > MAX_CANDIDATES) return ERROR_CAPACITY;
    if (!isfinite(cell_size) || cell_size <= 0) return ERROR_CELL_SIZE;
    return self->width ? ERROR_NONE : ERROR_NO_GRID;
}

static bool refused(Generator *self, int64_t error) {
    self->last_error = error;
    return error != ERROR_NONE;
}

static Settings settings_from(const Value *arguments) {
    return (Settings){arguments[0].integer, arguments[1].integer, arguments[2].integer,
                      arguments[3].integer, arguments[4].integer, arguments[5].integer};
}

static void keep_grid(Generator *self, const uint8_t *cells, Settings settings) {
    self->width = settings.width;
    self->height = settings.height;
    memcpy(self->cells, cells, settings.width * settings.height);
}

static Value build(Generator *self, Settings settings, const uint8_t *mask) {
    if (!self->workspace) self->workspace = host_allocate(sizeof(Workspace));
    if (refused(self, self->workspace ? ERROR_NONE : ERROR_WORKSPACE)) return NOTHING;
    int64_t count = settings.width * settings.height, control[CONTROL_WORDS] = {0};
    if (mask) memcpy(self->workspace->grids[0], mask, count);
    const uint8_t *cells = workspace_build(self->workspace, settings, !mask, control);
    if (refused(self, cells ? ERROR_NONE : ERROR_VALIDATION)) return NOTHING;
    if (!self->accepted_id) keep_grid(self, cells, settings);
    return SPAN(cells, count);
}

static Value generate(void *self, const Value *arguments) {
    Settings settings = settings_from(arguments);
    return refused(self, check_settings(settings)) ? NOTHING : build(self, settings, NULL);
}

static Value process_mask(void *self, const Value *arguments) {
    Span mask = arguments[0].span;
    Settings settings = {.width = arguments[1].integer,
                         .height = arguments[2].integer,
                         .steps = arguments[3].integer,
                         .minimum_region_size = arguments[4].integer};
    return refused(self, check_mask(mask, settings)) ? NOTHING : build(self, settings, mask.data);
}

static Value accept_grid(void *data, const Value *arguments) {
    Generator *self = data;
    Span cells = arguments[0].span;
    Settings settings = {
        .width = arguments[1].integer, .height = arguments[2].integer, .minimum_region_size = 1};
    if (refused(self, check_mask(cells, settings))) return NOTHING;
    keep_grid(self, cells.data, settings);
    return INT(++self->accepted_id);
}

static Value accepted_cells(void *data, const Value *arguments) {
    Generator *self = data;
    return self->accepted_id ? SPAN(self->cells, self->width * self->height) : NOTHING;
}

static Value classify_positions(void *data, const Value *arguments) {
    Generator *self = data;
    Span positions = arguments[0].span, radii = arguments[1].span;
    double cell_size = arguments[3].real;
    if (refused(self, check_candidates(self, positions, radii, cell_size))) return NOTHING;
    cavern_classify(self->cells, self->width, self->height, positions.data, radii.data, radii.count,
                    arguments[2].vector3, cell_size, self->flags);
    return SPAN(self->flags, radii.count);
}

static Value last_error(void *self, const Value *arguments) {
    return INT(((Generator *)self)->last_error);
}

static Value kernel_digest(void *self, const Value *arguments) { return INT(KERNEL_DIGEST); }

// In the background

static Worker *started_worker(Generator *self) {
    if (!self->worker && !self->worker_refused) self->worker = worker_start();
    self->worker_refused = !self->worker;
    return self->worker;
}

static Value submit(void *self, const Value *arguments) {
    Settings settings = settings_from(arguments);
    if (refused(self, check_settings(settings))) return NOTHING;
    Worker *worker = started_worker(self);
    if (refused(self, worker ? ERROR_NONE : ERROR_WORKSPACE)) return NOTHING;
    return INT(worker_submit(worker, settings));
}

static Value cancel(void *self, const Value *arguments) {
    Worker *worker = ((Generator *)self)->worker;
    if (worker) worker_cancel(worker);
    return NOTHING;
}

static Value is_idle(void *self, const Value *arguments) {
    Worker *worker = ((Generator *)self)->worker;
    return BOOL(!worker || worker_idle(worker));
}

static Value poll(void *self, const Value *arguments) {
    Worker *worker = ((Generator *)self)->worker;
    Record record = worker ? worker_poll(worker) : (Record){0};
    if (record.request_id && record.error)
        host_emit(self, "generation_failed", (int64_t[]){record.request_id, record.error}, 2);
    else if (record.request_id)
        host_emit(self, "generation_completed", &record.request_id, 1);
    return INT(record.request_id);
}

static Value published_cells(void *self, const Value *arguments) {
    Worker *worker = ((Generator *)self)->worker;
    Record record = worker ? worker_published(worker) : (Record){0};
    return record.request_id == arguments[0].integer ? SPAN(record.cells, record.cell_count)
                                                     : NOTHING;
}

// For tests

static Value debug_inject_failure(void *data, const Value *arguments) {
    Generator *self = data;
    int64_t error = arguments[0].integer;
    if (error == ERROR_WORKSPACE && !self->worker) return BOOL(self->worker_refused = true);
    if (error != ERROR_VALIDATION || !started_worker(self)) return BOOL(false);
    worker_fail_next(self->worker);
    return BOOL(true);
}

static Value debug_hold(void *self, const Value *arguments) {
    Worker *worker = started_worker(self);
    if (worker) worker_hold(worker, arguments[0].integer);
    return NOTHING;
}

static Value debug_progress(void *self, const Value *arguments) {
    Worker *worker = ((Generator *)self)->worker;
    return INT(worker ? worker_progress(worker) : 0);
}

static void destroy(void *data) {
    Generator *self = data;
    if (self->worker) worker_destroy(self->worker);
    host_release(self->workspace);
}

#define SIZE {"width", TYPE_INT}, {"height", TYPE_INT}
#define REFINEMENT {"smoothing_steps", TYPE_INT}, {"minimum_region_size", TYPE_INT}
#define SETTINGS {"seed", TYPE_INT}, SIZE, {"fill_percent", TYPE_INT}, REFINEMENT

const Class cavern_class = {
    .name = "CavernGenerator",
    .parent = "Node",
    .size = sizeof(Generator),
    .destroy = destroy,
    .methods = (const Method[]){
        {"generate", generate, TYPE_BYTES, {SETTINGS}},
        {"process_mask", process_mask, TYPE_BYTES, {{"mask", TYPE_BYTES}, SIZE, REFINEMENT}},
        {"accept_grid", accept_grid, TYPE_INT, {{"cells", TYPE_BYTES}, SIZE}},
        {"accepted_cells", accepted_cells, TYPE_BYTES},
        {"classify_positions", classify_positions, TYPE_BYTES,
         {{"positions", TYPE_VECTOR3S}, {"radii", TYPE_FLOAT32S}, {"origin", TYPE_VECTOR3},
          {"cell_size", TYPE_FLOAT}}},
        {"last_error", last_error, TYPE_INT},
        {"kernel_digest", kernel_digest, TYPE_INT},
        {"submit", submit, TYPE_INT, {SETTINGS}},
        {"cancel", cancel},
        {"is_idle", is_idle, TYPE_BOOL},
        {"poll", poll, TYPE_INT},
        {"published_cells", published_cells, TYPE_BYTES, {{"request_id", TYPE_INT}}},
        {"debug_inject_failure", debug_inject_failure, TYPE_BOOL, {{"error", TYPE_INT}}},
        {"debug_hold", debug_hold, TYPE_NONE, {{"checkpoint", TYPE_INT}}},
        {"debug_progress", debug_progress, TYPE_INT},
        {0},
    },
    .signals = (const Signal[]){
        {"generation_completed", {{"request_id", TYPE_INT}}},
        {"generation_failed", {{"request_id", TYPE_INT}, {"error", TYPE_INT}}},
        {0},
    },
};
