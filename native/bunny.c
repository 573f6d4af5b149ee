// BunnyField: a population of kernels/bunny. docs/kernels/bunny.md lists the calls and errors.
//
// Each call checks its arguments first, so a refusal changes only `last_error`.
#include <math.h>

#include "bunny_kernel.h"
#include "host.h"

enum { ERROR_NONE, ERROR_COUNT, ERROR_SPEED, ERROR_GRAVITY, ERROR_SEED, ERROR_BUNNY, ERROR_MEMORY };

typedef struct {
    int64_t last_error, count;
    float speed, gravity;
    float *block;     // the one allocation: the rows of state, and then the instances
    float *instances; // in the layout of a MultiMesh
} Field;

static Value report(Field *self, int64_t error) { return INT(self->last_error = error); }

static Value spawn(void *data, const Value *arguments) {
    Field *self = data;
    int64_t count = arguments[0].integer, seed = arguments[1].integer;
    if (!within(count, 1, MAX_COUNT)) return report(self, ERROR_COUNT);
    if (!within(seed, 0, UINT32_MAX)) return report(self, ERROR_SEED);
    float *block = host_allocate(count * (ROWS + INSTANCE_FLOATS) * sizeof(float));
    if (!block) return report(self, ERROR_MEMORY);
    host_release(self->block);
    self->count = count;
    self->block = block;
    self->instances = block + ROWS * count;
    bunny_spawn(block, count, seed);
    bunny_pack(block, self->instances, count);
    return report(self, ERROR_NONE);
}

static Value retune(void *data, const Value *arguments) {
    Field *self = data;
    double speed = arguments[0].real, gravity = arguments[1].real;
    if (isnan(speed) || speed < 0 || speed > MAX_SPEED) return report(self, ERROR_SPEED);
    if (isnan(gravity) || fabs(gravity) > MAX_GRAVITY) return report(self, ERROR_GRAVITY);
    self->speed = speed;
    self->gravity = gravity;
    return report(self, ERROR_NONE);
}

static Value state(void *data, const Value *arguments) {
    Field *self = data;
    return SPAN(self->block, ROWS * self->count);
}

static Value instances(void *data, const Value *arguments) {
    Field *self = data;
    return SPAN(self->instances, INSTANCE_FLOATS * self->count);
}

static Value advance(void *data, const Value *arguments) {
    Field *self = data;
    bunny_step(self->block, self->count, self->speed, self->gravity);
    bunny_pack(self->block, self->instances, self->count);
    return instances(self, arguments);
}

// The caller's node holds the position, so it comes in and goes out.
static Value advance_one(void *data, const Value *arguments) {
    Field *self = data;
    int64_t index = arguments[0].integer;
    const float *position = arguments[1].vector2;
    bool finite = isfinite(position[0]) && isfinite(position[1]);
    bool valid = finite && within(index, 0, self->count - 1);
    self->last_error = valid ? ERROR_NONE : ERROR_BUNNY;
    if (!valid) return arguments[1];
    float *x = &self->block[ROW_X * self->count + index];
    float *y = &self->block[ROW_Y * self->count + index];
    *x = position[0];
    *y = position[1];
    bunny_advance_one(self->block, self->instances, self->count, index, self->speed, self->gravity);
    return (Value){.vector2 = {*x, *y}};
}

static Value last_error(void *self, const Value *arguments) {
    return INT(((Field *)self)->last_error);
}

static void destroy(void *self) { host_release(((Field *)self)->block); }

const Class bunny_class = {
    .name = "BunnyField",
    .parent = "RefCounted",
    .size = sizeof(Field),
    .destroy = destroy,
    .methods = (const Method[]){
        {"spawn", spawn, TYPE_INT, {{"count", TYPE_INT}, {"seed", TYPE_INT}}},
        {"retune", retune, TYPE_INT, {{"speed", TYPE_FLOAT}, {"gravity", TYPE_FLOAT}}},
        {"advance", advance, TYPE_FLOAT32S},
        {"advance_one", advance_one, TYPE_VECTOR2,
         {{"index", TYPE_INT}, {"position", TYPE_VECTOR2}}},
        {"state", state, TYPE_FLOAT32S},
        {"instances", instances, TYPE_FLOAT32S},
        {"last_error", last_error, TYPE_INT},
        {0},
    },
};
