extends Control
## The cave round the explorer. What lies beyond the edge is pinned to it.

const PIXELS_PER_CELL := 2.5
const FLOOR := Color("5c6488")
const EXPLORER := Color("f2b84b")
const MARKER := Color("6fe3d4")

var _game: Expedition
var _map: Texture2D


func _process(_delta: float) -> void:
	queue_redraw()


func _draw() -> void:
	draw_rect(Rect2(Vector2.ZERO, size), Color.BLACK)
	if _map == null:
		return
	var corner := _on_map(_game.cave.grid.origin())
	draw_texture_rect(_map, Rect2(corner, _map.get_size() * PIXELS_PER_CELL), false, FLOOR)
	for marker in _game.quest.markers:
		_draw_dot(marker.position, MARKER)
	var exit := _game.quest.exit
	if exit:
		_draw_dot(exit.position, CaveExit.OPEN_LIGHT if exit.open else CaveExit.CLOSED_LIGHT)
	_draw_dot(_game.explorer.position, EXPLORER)


func show_cave(game: Expedition) -> void:
	_game = game
	_map = game.cave.grid.texture()


func _on_map(point: Vector2) -> Vector2:
	var zoom := PIXELS_PER_CELL / CaveGrid.CELL_SIZE
	var slack := ((_map.get_size() * PIXELS_PER_CELL - size) / 2).maxf(0)
	return size / 2 + point * zoom - (_game.explorer.position * zoom).clamp(-slack, slack)


func _draw_dot(point: Vector2, colour: Color) -> void:
	var place := _on_map(point).clamp(Vector2(4, 4), size - Vector2(4, 4))
	draw_circle(place, 5, Color.BLACK)
	draw_circle(place, 3.5, colour)
