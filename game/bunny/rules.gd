class_name BunnyRules
extends Object
## The seeded population in GDScript, as docs/kernels/bunny.md gives it.
##
## A float has 64 bits here. One sum or product that is then stored in a Vector2 or a
## PackedFloat32Array has the very bits of 32-bit arithmetic.

enum { X, Y, VX, VY, SCALE, STATE_FLOATS }

const BOUNDS := Vector2(1280, 720)
const INSTANCE_FLOATS := 8  ## xx, yx, 0, ox, xy, yy, 0, oy
const SCALE_BOUND := 1.5
const _WORD := 0xFFFF_FFFF


## Five floats for each bunny.
static func spawn(count: int, population_seed: int) -> PackedFloat32Array:
	var state := PackedFloat32Array()
	state.resize(count * STATE_FLOATS)
	for at in range(0, state.size(), STATE_FLOATS):
		state[at + X] = _unit(population_seed, at + X) * BOUNDS.x
		state[at + Y] = _unit(population_seed, at + Y) * BOUNDS.y / 2
		state[at + VX] = (_unit(population_seed, at + VX) - 0.5) * 500
		state[at + VY] = (_unit(population_seed, at + VY) - 0.5) * 500
		state[at + SCALE] = _unit(population_seed, at + SCALE) + 0.5
	return state


## A rate a second, as its 32-bit share of one frame.
static func per_frame(rate: float) -> float:
	return (Vector2(rate, 0) * (1.0 / 60)).x


## The library keeps a row for each of the five. This gives them bunny by bunny.
static func from_rows(rows: PackedFloat32Array) -> PackedFloat32Array:
	var state := rows.duplicate()
	@warning_ignore("integer_division")
	var count := rows.size() / STATE_FLOATS
	for index in count:
		for row in STATE_FLOATS:
			state[index * STATE_FLOATS + row] = rows[row * count + index]
	return state


static func _unit(population_seed: int, draw: int) -> float:
	var bits := (population_seed + (draw + 1) * 0x9E37_79B9) & _WORD
	bits = ((bits ^ (bits >> 16)) * 0x85EB_CA6B) & _WORD
	bits = ((bits ^ (bits >> 13)) * 0xC2B2_AE35) & _WORD
	return ((bits ^ (bits >> 16)) >> 9) / float(1 << 23)
