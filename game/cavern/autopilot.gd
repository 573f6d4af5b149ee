class_name CaveAutopilot
extends RefCounted
## Plays an expedition by pressing the movement keys, so all that it does goes through the physics.

signal stepped

const NEAR := 2.0  ## Pixels.
const TICKS_PER_CELL := 40  ## Four times what a free walk takes.
const KEYS := {KEY_A: Vector2.LEFT, KEY_D: Vector2.RIGHT, KEY_W: Vector2.UP, KEY_S: Vector2.DOWN}

var _game: Expedition
var _paths := AStarGrid2D.new()


func _init(game: Expedition) -> void:
	_game = game
	var grid := game.cave.grid
	_paths.region = Rect2i(Vector2i.ZERO, grid.size())
	_paths.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES
	_paths.update()
	for y in grid.height:
		for x in grid.width:
			_paths.set_point_solid(Vector2i(x, y), grid.is_wall(Vector2i(x, y)))


## Collects each marker and goes to the exit. Says whether that completed the expedition.
func finish() -> bool:
	var quest := _game.quest
	for _marker in quest.marker_count:
		if not quest.markers.is_empty():
			await walk_to(quest.markers[0].position)
	if quest.exit:
		await walk_to(quest.exit.position)
	return quest.completed


## Gives up where it is stuck.
func walk_to(point: Vector2) -> void:
	var grid := _game.cave.grid
	for cell in _paths.get_id_path(grid.cell_at(_game.explorer.position), grid.cell_at(point)):
		if not await _reach(grid.middle_of(cell)):
			break
	_steer(Vector2.ZERO)


func _reach(point: Vector2) -> bool:
	for _tick in TICKS_PER_CELL:
		var offset := point - _game.explorer.position
		if _game.quest.completed or maxf(absf(offset.x), absf(offset.y)) <= NEAR:
			return not _game.quest.completed
		_steer(offset)
		await _game.get_tree().physics_frame
		stepped.emit()
	return false


func _steer(offset: Vector2) -> void:
	for key: Key in KEYS:
		var event := InputEventKey.new()
		event.physical_keycode = key
		event.pressed = offset.dot(KEYS[key]) > NEAR
		if event.pressed != Input.is_physical_key_pressed(key):
			Input.parse_input_event(event)
	Input.flush_buffered_events()
