/* The cave in plain C, as the yardstick for kernels/cavern/kernel.py.
 *
 * It does the same work by the same means (one workspace, vectorisable smoothing, run-based
 * labelling, one copy out), but has no cancellation checkpoints to pay for.
 */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { FLOOR = 0, WALL = 255, MAX_CELLS = 1024 * 1024, MAX_RUNS = MAX_CELLS / 2 };

static _Alignas(64) uint8_t grids[2][MAX_CELLS];
static uint32_t edges[2 * MAX_RUNS]; /* run i covers edges[2i] up to edges[2i + 1] */
static uint32_t parents[MAX_RUNS], sizes[MAX_RUNS];

static void fill(uint8_t *cells, size_t count, uint32_t state, uint32_t percent) {
    for (size_t at = 0; at < count; at++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        cells[at] = state % 100 < percent ? WALL : FLOOR;
    }
}

static void frame(uint8_t *cells, size_t width, size_t height) {
    memset(cells, WALL, width);
    memset(cells + (height - 1) * width, WALL, width);
    for (size_t y = 1; y < height; y++) cells[y * width - 1] = cells[y * width] = WALL;
    for (size_t y = height / 2 - 1; y <= height / 2 + 1; y++)
        memset(cells + y * width + width / 2 - 1, FLOOR, 3);
}

static void smooth(const uint8_t *restrict top, uint8_t *restrict target, size_t width,
                   size_t height) {
    const uint8_t *middle = top + width, *bottom = middle + width;
    for (size_t i = 0; i < (height - 2) * width - 2; i++) {
        uint8_t walls = -(top[i] + top[i + 1] + top[i + 2] + middle[i] + middle[i + 1] +
                          middle[i + 2] + bottom[i] + bottom[i + 1] + bottom[i + 2]);
        target[width + i + 1] = walls >= 5 ? WALL : FLOOR;
    }
}

static uint32_t find_root(uint32_t run) {
    while (parents[run] != run) run = parents[run] = parents[parents[run]];
    return run;
}

/* Returns the number of runs. */
static size_t label(const uint8_t *restrict cells, size_t width, size_t height, size_t *regions) {
    size_t runs = 0, above = 0, joins = 0;
    for (size_t y = 1; y < height - 1; y++) {
        size_t first = runs, edge = 2 * runs;
        for (size_t at = y * width + 1; at < (y + 1) * width; at++) {
            edges[edge] = at;
            edge += (cells[at - 1] ^ cells[at]) & 1;
        }
        runs = edge / 2;
        for (size_t run = first; run < runs; run++) {
            uint32_t root = parents[run] = run;
            uint32_t start = edges[2 * run] - width, end = edges[2 * run + 1] - width;
            while (above < first && edges[2 * above + 1] <= start) above++;
            for (size_t next = above; next < first && edges[2 * next] < end; next++) {
                uint32_t other = find_root(next);
                uint32_t low = other < root ? other : root, high = other < root ? root : other;
                joins += other != root;
                root = parents[high] = low;
            }
        }
        above = first;
    }
    *regions = runs - joins;
    return runs;
}

static void measure(size_t runs, size_t centre) {
    for (size_t run = 0; run < runs; run++) {
        uint32_t start = edges[2 * run], end = edges[2 * run + 1];
        uint32_t root = parents[run] = parents[parents[run]];
        sizes[run] = 0;
        sizes[root] += end - start;
        if (start <= centre && centre < end) sizes[root] += MAX_CELLS; /* never culled */
    }
}

static void cull_and_connect(uint8_t *cells, size_t width, size_t runs, uint32_t minimum) {
    size_t home = 0;
    for (size_t run = 0; run < runs; run++) {
        size_t at = edges[2 * run];
        if (sizes[parents[run]] < minimum) {
            memset(cells + at, WALL, edges[2 * run + 1] - at);
        } else if (!home) {
            home = at;
        } else if (parents[run] == run) {
            size_t below_home = (home / width + 1) * width;
            do {
                cells[at] = FLOOR;
                at = at >= below_home ? at - width : at < home ? at + 1 : at - 1;
            } while (cells[at] == WALL);
        }
    }
}

static int is_valid(const uint8_t *cells, size_t width, size_t height) {
    uint8_t border = WALL;
    size_t regions;
    for (size_t x = 0; x < width; x++) border &= cells[x] & cells[(height - 1) * width + x];
    for (size_t y = 1; y < height; y++) border &= cells[y * width - 1] & cells[y * width];
    if (border != WALL) return 0;
    label(cells, width, height, &regions);
    return regions == 1;
}

/* Returns the cave, valid until the next call, or NULL. The settings must be within limits. */
const uint8_t *cavern_generate(uint32_t seed, uint32_t width, uint32_t height, uint32_t percent,
                               uint32_t steps, uint32_t minimum) {
    size_t regions;
    fill(grids[0], (size_t)width * height, seed ? seed : 0x9E3779B9u, percent);
    frame(grids[0], width, height);
    for (uint32_t step = 0; step < steps; step++) {
        smooth(grids[step % 2], grids[(step + 1) % 2], width, height);
        frame(grids[(step + 1) % 2], width, height);
    }
    uint8_t *cells = grids[steps % 2];
    size_t runs = label(cells, width, height, &regions);
    measure(runs, height / 2 * width + width / 2);
    cull_and_connect(cells, width, runs, minimum);
    return is_valid(cells, width, height) ? cells : NULL;
}
