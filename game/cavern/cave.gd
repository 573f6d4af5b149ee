class_name Cave
extends RefCounted
## A grid, and where it came from.

enum Source { GENERATED, REFINED, BAKED, SESSION_BAKED }

var grid: CaveGrid
var source: Source
var request_id := 0  ## Of the background request; 0 for the other sources.
var refined_from: CaveGrid


func _init(of_grid: CaveGrid, from_source: Source) -> void:
	grid = of_grid
	source = from_source


func source_name() -> String:
	return Source.find_key(source).to_lower().replace("_", " ")
