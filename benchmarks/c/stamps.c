/* The yardstick for kernels/stamps: the same algorithm, arrays and bytes, in plain C. */
#include <math.h>
#include <stdint.h>

enum { CELLS = 16, SIDE = 18, LEVEL = SIDE * SIDE, SAMPLES = LEVEL * SIDE, VOXEL_UM = 500000 };
enum { AIR, SOLID, MIXED };
enum { ELLIPSOID, ARCH, PILLAR, DAIS };

typedef struct {
    double kind, yaw, seed, x, y, z, half_u, half_v, half_z, smoothing, amplitude, wavelength;
} Stamp;
typedef struct { int64_t low[3], high[3], skip, stamp; } Node;
typedef struct {
    double surface[LEVEL], steepness[LEVEL], floor[LEVEL], roof[LEVEL], road[LEVEL], aside[LEVEL];
} Columns;

static double min(double a, double b) { return a < b ? a : b; }
static double max(double a, double b) { return a > b ? a : b; }
static double clamp(double v, double low, double high) { return min(max(v, low), high); }
static double fade(double t) { return t * t * (3 - 2 * t); }

static double smooth_max(double a, double b, double width, double quarter_inverse) {
    double overlap = max(width - fabs(a - b), 0);
    return max(a, b) + overlap * overlap * quarter_inverse;
}

static double rounded(double a, double b) { return smooth_max(a, b, 0.5, 0.5); }

static double lattice(int64_t seed, uint32_t i, uint32_t j, uint32_t k) {
    uint32_t h = (uint32_t)(seed ^ seed >> 32) + i * 0x1B873593u + j * 0x19660D01u + k * 0x3C6EF35Fu;
    h = (h ^ h >> 16) * 0x7FEB352Du;
    h = (h ^ h >> 15) * 0x846CA68Bu;
    return (int32_t)(h >> 8) / 8388608.0 - 1;
}

static void noise_layer(double *out, int64_t seed, double x0, double y0, int layer, double wave) {
    double lines[11][SIDE];
    int first = floor(y0 / wave), count = (int)floor((y0 + 8.5) / wave) - first + 2;
    for (int i = 0; i < SIDE; i++) {
        double x = (x0 + i * 0.5) / wave;
        int cell = floor(x);
        for (int line = 0; line < count; line++) {
            double low = lattice(seed, cell, first + line, layer);
            double high = lattice(seed, cell + 1, first + line, layer);
            lines[line][i] = low + (high - low) * fade(x - cell);
        }
    }
    for (int j = 0; j < SIDE; j++) {
        double y = (y0 + j * 0.5) / wave;
        int cell = floor(y);
        double *near = lines[cell - first], *far = lines[cell - first + 1];
        for (int i = 0; i < SIDE; i++) out[j * SIDE + i] = near[i] + (far[i] - near[i]) * fade(y - cell);
    }
}

static void survey(Columns *c, int64_t seed, double x0, double y0) {
    double noise[4][LEVEL], waves[] = {16, 4, 16, 8};
    for (int layer = 0; layer < 4; layer++) noise_layer(noise[layer], seed, x0, y0, layer, waves[layer]);
    for (int j = 0; j < SIDE; j++) {
        double y = y0 + j * 0.5, hills = 0.25 + 2 * fade(clamp((fabs(y) - 16) / 16, 0, 1));
        double climb = clamp((y - 12) / 5, 0, 1), slope = 14 * 1.2 * climb * (1 - climb);
        double base = 10 + 14 * fade(climb), steepness = 1 / sqrt(1 + slope * slope);
        for (int i = 0, n = j * SIDE; i < SIDE; i++, n++) {
            c->surface[n] = base + hills * noise[0][n] + (0.125 + 0.5 * slope) * noise[1][n];
            c->steepness[n] = steepness;
            c->floor[n] = -16 + hills * noise[2][n];
            c->roof[n] = -5 + noise[3][n];
            c->road[n] = 10 + clamp(x0 + i * 0.5 + 28, 0, 56) * (-26.0 / 56);
            c->aside[n] = fabs(y);
        }
    }
}

static inline double terrain(const Columns *c, int n, double rising, double falling) {
    double sky = (rising - c->surface[n]) * c->steepness[n], road = c->road[n], aside = c->aside[n];
    double hall = min(rising - c->floor[n], c->roof[n] - falling);
    double bank = max(rising - road, aside - 3.25);
    double vault = min(road + 4.5 - 0.25 * aside * aside - falling, 2.25 - aside);
    return clamp(max(min(max(sky, hall), bank), min(rising - road, vault)), -1, 1);
}

static int classify(const Columns *c, double bottom, double top) {
    int64_t air = 0, solid = 0;
    for (int n = 0; n < LEVEL; n++) {
        air += terrain(c, n, bottom, top) >= 1;
        solid += terrain(c, n, top, bottom) <= -1;
    }
    return air == LEVEL ? AIR : solid == LEVEL ? SOLID : MIXED;
}

static int candidates(const Node *tree, int nodes, const int64_t *key, const Node **found) {
    int count = 0;
    for (int n = 0; n < nodes;) {
        int meets = 1;
        for (int axis = 0; axis < 3; axis++) {
            int64_t low = (key[axis] * CELLS - 1) * VOXEL_UM;
            meets &= tree[n].low[axis] <= low + 17 * VOXEL_UM && low <= tree[n].high[axis];
        }
        if (meets && tree[n].stamp >= 0) {
            int place = count++;
            for (; place && found[place - 1]->stamp > tree[n].stamp; place--) found[place] = found[place - 1];
            found[place] = tree + n;
        }
        n = meets ? n + 1 : tree[n].skip;
    }
    return count;
}

static void shape_level(double *shape, const double *radial, const double *along, Stamp s, double z) {
    double w = z / s.half_z;
    if (s.kind == ELLIPSOID) {
        double scale = min(min(s.half_u, s.half_v), s.half_z);
        for (int n = 0; n < LEVEL; n++) shape[n] = (sqrt(radial[n] + w * w) - 1) * scale;
    } else if (s.kind == ARCH) {
        double rise = min(s.half_u, s.half_z);
        w = max(z - (s.half_z - rise), 0) / rise;
        for (int n = 0; n < LEVEL; n++)
            shape[n] = rounded(rounded((sqrt(radial[n] + w * w) - 1) * rise, along[n]), -s.half_z - z);
    } else {
        w = clamp(w, -1, 1);
        double radius = s.kind == PILLAR ? 0.625 + 0.375 * w * w : 0.875 - 0.125 * w;
        for (int n = 0; n < LEVEL; n++)
            shape[n] = rounded((radial[n] - radius) * min(s.half_u, s.half_v), fabs(z) - s.half_z);
    }
}

static void apply(float *tile, int lowest, int highest, Stamp s, double x0, double y0, double z0) {
    double noise[11][LEVEL], radial[LEVEL], along[LEVEL], shape[LEVEL], wave = s.wavelength;
    double quarter_inverse = s.smoothing ? 0.25 / s.smoothing : 0, sign = s.kind <= ARCH ? 1 : -1;
    int first = floor((z0 + lowest * 0.5) / wave), last = floor((z0 + highest * 0.5) / wave) + 1;
    for (int layer = first; layer <= last; layer++) noise_layer(noise[layer - first], s.seed, x0, y0, layer, wave);
    double per_u = 1 / s.half_u, per_v = s.kind == ARCH ? 0 : 1 / s.half_v;
    int turned = (int)s.yaw & 1;
    for (int j = 0; j < SIDE; j++)
        for (int i = 0; i < SIDE; i++) {
            double x = x0 + i * 0.5 - s.x, y = y0 + j * 0.5 - s.y, u = turned ? y : x, v = turned ? x : y;
            radial[j * SIDE + i] = (u * per_u) * (u * per_u) + (v * per_v) * (v * per_v);
            along[j * SIDE + i] = fabs(v) - s.half_v;
        }
    if (s.kind >= PILLAR)
        for (int n = 0; n < LEVEL; n++) radial[n] = sqrt(radial[n]);
    for (int k = lowest; k <= highest; k++) {
        double z = z0 + k * 0.5;
        shape_level(shape, radial, along, s, z - s.z);
        int layer = floor(z / wave);
        double t = fade(z / wave - layer), *below = noise[layer - first], *above = noise[layer - first + 1];
        float *level = tile + k * LEVEL;
        for (int n = 0; n < LEVEL; n++) {
            double distance = shape[n] + s.amplitude * (below[n] + (above[n] - below[n]) * t);
            level[n] = sign * min(smooth_max(sign * level[n], -distance, s.smoothing, quarter_inverse), 1) + 0.0;
        }
    }
}

static int64_t sample_below(int64_t um) { return um / VOXEL_UM - (um % VOXEL_UM < 0); }

void sample_tiles(int64_t tiles, int64_t seed, int64_t nodes, const Stamp *stamps, const Node *tree,
                  const int64_t *key, float *tile, int64_t *facts) {
    Columns columns;
    const Node *found[1024];
    for (; tiles--; key += 3, tile += SAMPLES, facts += 3) {
        int64_t bottom = key[2] * CELLS - 1, evaluations = 0;
        double x0 = (key[0] * CELLS - 1) * 0.5, y0 = (key[1] * CELLS - 1) * 0.5, z0 = bottom * 0.5;
        survey(&columns, seed, x0, y0);
        int count = candidates(tree, nodes, key, found);
        int kind = count ? MIXED : classify(&columns, z0, z0 + 8.5);
        for (int k = 0; k < SIDE && kind == MIXED; k++)
            for (int n = 0; n < LEVEL; n++)
                tile[k * LEVEL + n] = terrain(&columns, n, z0 + k * 0.5, z0 + k * 0.5) + 0.0;
        for (int place = 0; place < count; place++) {
            int lowest = max(sample_below(found[place]->low[2]) - bottom, 0);
            int highest = min(sample_below(found[place]->high[2]) - bottom, SIDE - 1);
            apply(tile, lowest, highest, stamps[found[place]->stamp], x0, y0, z0);
            evaluations += (highest - lowest + 1) * LEVEL;
        }
        facts[0] = kind, facts[1] = count, facts[2] = evaluations;
    }
}

#define ones __builtin_popcount
enum { ALL_CELLS = (1 << 17) - 1, OWN_SAMPLES = ALL_CELLS - 1 };

static int surface_cells(const int32_t *row) {
    int some = row[0] | row[1] | row[SIDE] | row[SIDE + 1], every = row[0] & row[1] & row[SIDE] & row[SIDE + 1];
    return (some | some >> 1) & ~(every & every >> 1) & ALL_CELLS;
}

void count_tiles(int64_t tiles, const int64_t *facts, const float *tile, int32_t *rows, int64_t *starts) {
    for (int64_t vertices = 0, quads = 0; tiles--; facts += 3, tile += SAMPLES, rows += LEVEL) {
        if (facts[0] == MIXED) {
            for (int row = 0; row < LEVEL; row++) {
                int word = 0;
                for (int i = 0; i < SIDE; i++) word |= (tile[row * SIDE + i] < 0) << i;
                rows[row] = word;
            }
            for (int k = 0; k < SIDE - 1; k++)
                for (int j = 0; j < SIDE - 1; j++) {
                    const int32_t *row = rows + k * SIDE + j, a = row[0];
                    vertices += ones(surface_cells(row));
                    if (j && k)
                        quads += ones((a ^ a >> 1) & OWN_SAMPLES) + ones((a ^ row[1]) & OWN_SAMPLES) +
                                 ones((a ^ row[SIDE]) & OWN_SAMPLES);
                }
        }
        starts += 2, starts[0] = vertices, starts[1] = quads;
    }
}

static const int STRIDE[] = {1, SIDE, LEVEL, 1, SIDE};
static int crossed[256], from[12], to[12];
static double start[12][3], direction[12][3];

__attribute__((constructor)) static void make_tables(void) {
    for (int axis = 0, edge = 0; axis < 3; axis++)
        for (int corner = 0; corner < 8; corner++) {
            if (corner >> axis & 1) continue;
            for (int n = 0; n < 3; n++) from[edge] += (start[edge][n] = corner >> n & 1) * STRIDE[n];
            to[edge] = from[edge] + STRIDE[axis], direction[edge][axis] = 1;
            for (int rock = 0; rock < 256; rock++)
                crossed[rock] |= ((rock >> corner ^ rock >> (corner | 1 << axis)) & 1) << edge;
            edge++;
        }
}

void mesh_tiles(int64_t tiles, const int64_t *key, const float *tile, const int32_t *rows,
                const int64_t *starts, float *vertex, uint16_t *payload, uint16_t *quad) {
    uint16_t numbers[SAMPLES];
    for (; tiles--; key += 3, tile += SAMPLES, rows += LEVEL, starts += 2) {
        if (starts[0] == starts[2]) continue;
        for (int k = 0, number = 0; k < SIDE - 1; k++)
            for (int j = 0; j < SIDE - 1; j++) {
                const int32_t *row = rows + k * SIDE + j;
                for (int cells = surface_cells(row); cells; cells &= cells - 1, number++) {
                    int i = __builtin_ctz(cells), cell = k * LEVEL + j * SIDE + i, at[] = {i, j, k};
                    int under = (row[0] >> i & 3) | (row[1] >> i & 3) << 2;
                    int over = (row[SIDE] >> i & 3) | (row[SIDE + 1] >> i & 3) << 2, rock = under | over << 4;
                    double total[3] = {0};
                    for (int edges = crossed[rock]; edges; edges &= edges - 1) {
                        int edge = __builtin_ctz(edges);
                        double low = tile[cell + from[edge]], t = low / (low - tile[cell + to[edge]]);
                        for (int n = 0; n < 3; n++) total[n] += start[edge][n] + t * direction[edge][n];
                    }
                    for (int n = 0; n < 3; n++) {
                        double mean = total[n] / ones(crossed[rock]);
                        *vertex++ = (key[n] * CELLS + at[n] - 1 + mean) * 0.5;
                        *payload++ = (at[n] + mean) * 2048;
                    }
                    int lean = ones(under) - ones(over);
                    *payload++ = lean > 0 ? 1 : lean < 0 ? 2 : 0;
                    numbers[cell] = number;
                    for (int axis = 0; axis < 3 && i && j && k; axis++) {
                        if (!((rock ^ rock >> (1 << axis)) & 1)) continue;
                        int u = STRIDE[axis + 1], v = STRIDE[axis + 2];
                        *quad++ = number;
                        *quad++ = numbers[cell - (rock & 1 ? u : v)];
                        *quad++ = numbers[cell - u - v];
                        *quad++ = numbers[cell - (rock & 1 ? v : u)];
                    }
                }
            }
    }
}
