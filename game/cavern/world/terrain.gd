class_name CaveTerrain
extends Node2D
## The cave's tiles and their collision. The next cave is built in batches, far from the player.
##
## A hidden or disabled TileMapLayer would put off all its work until the frame that shows it.
## Parked layers do theirs batch by batch, and the swap only moves them. Old ones go in batches too.

## The pending cave has taken the shown one's place. It is emitted in a physics frame.
signal swapped

const CHUNK := 32  ## The side of one TileMapLayer, in cells.
const CHUNKS_PER_TICK := 2
const PARKED := Vector2(0, -4 * CaveGrid.MAX_SIDE * CaveGrid.CELL_SIZE)

var _tiles := CaveTiles.tile_set()
var _shown: Node2D
var _pending: Node2D
var _pending_grid: CaveGrid
var _chunks_left: Array[Rect2i] = []
var _retired: Array[Node2D] = []


func _physics_process(_delta: float) -> void:
	for _chunk in CHUNKS_PER_TICK:
		_free_one_chunk()
	if _pending and _chunks_left.is_empty():
		_swap()
	for _chunk in mini(CHUNKS_PER_TICK, _chunks_left.size()):
		_pending.add_child(_layer_for(_chunks_left.pop_back()))


## Replaces any cave that is only part built.
func install(grid: CaveGrid) -> void:
	abandon()
	_pending_grid = grid
	_pending = Node2D.new()
	_pending.position = PARKED
	add_child(_pending)
	var whole := Rect2i(Vector2i.ZERO, grid.size())
	for y in range(0, grid.height, CHUNK):
		for x in range(0, grid.width, CHUNK):
			_chunks_left.append(whole.intersection(Rect2i(x, y, CHUNK, CHUNK)))


func abandon() -> void:
	_retire(_pending)
	_pending = null
	_chunks_left.clear()


## From 0 to 1, and 1 when no cave is being built.
func progress() -> float:
	if _pending == null:
		return 1.0
	return _pending.get_child_count() / (_pending.get_child_count() + _chunks_left.size() + 1.0)


func shown_layers() -> Array[Node]:
	return _shown.get_children()


func _layer_for(chunk: Rect2i) -> TileMapLayer:
	var layer := TileMapLayer.new()
	layer.tile_set = _tiles
	layer.navigation_enabled = false
	for y in range(chunk.position.y, chunk.end.y):
		for x in range(chunk.position.x, chunk.end.x):
			var cell := Vector2i(x, y)
			layer.set_cell(cell, 0, CaveTiles.tile_for(_pending_grid, cell))
	return layer


func _swap() -> void:
	_retire(_shown)
	_shown = _pending
	_pending = null
	_shown.position = _pending_grid.origin() - Vector2(_tiles.tile_size) / 2
	swapped.emit()


func _retire(layers: Node2D) -> void:
	if layers:
		layers.position = PARKED
		_retired.append(layers)


func _free_one_chunk() -> void:
	if _retired.is_empty():
		return
	if _retired[0].get_child_count() > 0:
		_retired[0].get_child(-1).free()
	else:
		_retired.pop_front().free()
