@tool
class_name BakeRequest
extends Resource
## A mask, and how to refine it.

const COMMITTED := "res://cavern/bake/cave_bake_request.tres"

@export var mask: CaveGrid
@export_range(0, 12) var smoothing_steps := 5
@export_range(1, 1048576) var minimum_region_size := 24


static func of(grid: CaveGrid, settings: CaveSettings) -> BakeRequest:
	var request := BakeRequest.new()
	request.mask = grid.copy()
	request.smoothing_steps = settings.smoothing_steps
	request.minimum_region_size = settings.minimum_region_size
	return request


## Of the values and not of the file, which Godot may write in more than one way.
func sha256() -> String:
	var numbers := [mask.width, mask.height, smoothing_steps, minimum_region_size]
	return ("%d %d %d %d " % numbers + mask.sha256()).sha256_text()
