class_name BunnyPreset
extends Resource
## What a designer authors for Bunny Mark. An edit reaches the bunnies only when it is applied.

const FOOTPRINT := 14.0  ## pixels across, at a scale of 1
const LIMITS := {
	&"count": [1, 100_000],
	&"speed": [0, 16],
	&"gravity": [-10_000, 10_000],
	&"population_seed": [0, 0xFFFF_FFFF],
	&"draw_scale": [0.0625, 16],
}

@export_range(1, 100_000) var count := 1000
@export_range(0, 16) var speed := 1.0
## In pixels a second, each second. Positive is down.
@export_range(-10_000, 10_000) var gravity := 750.0
@export_range(0, 4294967295) var population_seed := 1
@export var texture: Texture2D
@export_range(0.0625, 16) var draw_scale := 1.0


## What is wrong with it, or nothing. A hand-edited file can hold what the Inspector refuses.
func problem() -> String:
	for field: StringName in LIMITS:
		var limits: Array = LIMITS[field]
		if not (limits[0] <= get(field) and get(field) <= limits[1]):
			return "%s must be from %s to %s" % [field, limits[0], limits[1]]
	return "" if texture else "texture is missing"


## How many pixels across a bunny of scale 1 is drawn.
func drawn_size() -> float:
	return FOOTPRINT * draw_scale
