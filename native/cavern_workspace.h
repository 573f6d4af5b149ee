// The cave kernel's memory: allocated once at the largest size, and reused by every build.
#pragma once

#include "cavern_kernel.h"
#include "host.h"

#define MAX_CELLS (MAX_SIDE * MAX_SIDE)

typedef struct {
    int64_t seed, width, height, fill_percent, steps, minimum_region_size;
} Settings;

typedef struct {
    uint8_t grids[2][MAX_CELLS];
    uint32_t edges[2 * MAX_RUNS], parents[MAX_RUNS], sizes[MAX_RUNS];
} Workspace;

// The cave, which lasts until the next build, or NULL if it was cancelled or is invalid.
// Unless it is `seeded`, grids[0] holds a mask. Check the settings first: the kernel does not.
static inline const uint8_t *workspace_build(Workspace *space, Settings settings, bool seeded,
                                             int64_t control[CONTROL_WORDS]) {
    int64_t status =
        cavern_build(space->grids[0], space->grids[1], space->edges, space->parents, space->sizes,
                     control, seeded, settings.seed, settings.width, settings.height,
                     settings.fill_percent, settings.steps, settings.minimum_region_size);
    return status == STATUS_DONE ? space->grids[settings.steps % 2] : NULL;
}
