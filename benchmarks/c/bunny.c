/* The bunnies in plain C, as the yardstick for kernels/bunny/kernel.py.
 *
 * `block` is five rows of `count` floats: x, y, vx, vy and scale. The loops are written without
 * branches, so that gcc vectorises them.
 */
#include <stddef.h>

static inline void move(float *position, float *velocity, float speed, float stride, float wall) {
    float moved = *position + speed * stride;
    float clamped = moved < 0 ? 0 : moved;
    clamped = clamped > wall ? wall : clamped;
    *position = clamped;
    *velocity = clamped == moved ? speed : -speed;
}

void bunny_step(float *block, size_t count, float stride, float fall) {
    float *x = block, *y = x + count, *vx = y + count, *vy = vx + count;
#pragma GCC ivdep
    for (size_t i = 0; i < count; i++) {
        move(x + i, vx + i, vx[i], stride, 1280);
        move(y + i, vy + i, vy[i] + fall, stride, 720);
    }
}

void bunny_pack(const float *restrict block, size_t count, float *restrict out) {
    const float *x = block, *y = x + count, *scale = block + 4 * count;
    for (size_t i = 0; i < count; i++, out += 8) {
        out[0] = out[5] = scale[i];
        out[1] = out[2] = out[4] = out[6] = 0;
        out[3] = x[i];
        out[7] = y[i];
    }
}
