@tool
class_name CaveSettings
extends Resource
## The six parameters of a seeded cave. An edit emits [signal Resource.changed] and starts nothing.

@export_range(0, 4294967295) var cave_seed := 1:
	set(value):
		cave_seed = value
		emit_changed()
@export_range(8, 1024) var width := 256:
	set(value):
		width = value
		emit_changed()
@export_range(8, 1024) var height := 192:
	set(value):
		height = value
		emit_changed()
@export_range(0, 100) var fill_percent := 47:
	set(value):
		fill_percent = value
		emit_changed()
@export_range(0, 12) var smoothing_steps := 5:
	set(value):
		smoothing_steps = value
		emit_changed()
@export_range(1, 1048576) var minimum_region_size := 24:
	set(value):
		minimum_region_size = value
		emit_changed()


## In the order that the kernel and the oracle take them.
func arguments() -> Array[int]:
	return [cave_seed, width, height, fill_percent, smoothing_steps, minimum_region_size]


func summary() -> String:
	return "seed %d · %d × %d · fill %d%% · %d steps · regions from %d" % arguments()
