class_name CaveCandidates
extends Node2D
## The scene's Marker2D children, where things may be placed. While it is visible it draws each as
## placeable or blocked, and the mouse can drag them.

signal moved(earlier: PackedVector2Array)

const RADIUS := 0.75 * CaveGrid.CELL_SIZE
const PLACEABLE := Color("5fe07a")
const BLOCKED := Color("ff5a52")

## The kernel's verdict on each candidate.
var flags := PackedByteArray():
	set(value):
		flags = value
		queue_redraw()
var positions: PackedVector2Array:
	get:
		return get_children().map(func(marker: Node2D) -> Vector2: return marker.position)
	set(value):
		for index in mini(value.size(), get_child_count()):
			get_child(index).position = value[index]

var _dragged: Node2D
var _before_drag: PackedVector2Array


func _unhandled_input(event: InputEvent) -> void:
	if not visible or event is not InputEventMouse:
		return
	var point: Vector2 = make_input_local(event).position
	var left: bool = event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_LEFT
	if left and event.is_pressed():
		_dragged = _candidate_at(point)
		_before_drag = positions
	if _dragged == null:
		return
	get_viewport().set_input_as_handled()
	if event is InputEventMouseMotion:
		_dragged.position = point.snappedf(CaveGrid.CELL_SIZE)
		queue_redraw()
	elif left and event.is_released():
		_dragged = null
		if positions != _before_drag:
			moved.emit(_before_drag)


func _draw() -> void:
	for index in flags.size():
		var square := _footprint(get_child(index))
		var number := str(index + 1)
		draw_rect(square, Color(colour_of(index), 0.35))
		draw_rect(square, colour_of(index), false, 2)
		draw_string(ThemeDB.fallback_font, square.position + Vector2(0, -3), number)


func colour_of(index: int) -> Color:
	return PLACEABLE if flags[index] else BLOCKED


func placeable() -> PackedVector2Array:
	var places := PackedVector2Array()
	for index in flags.size():
		if flags[index]:
			places.append(get_child(index).position)
	return places


func _footprint(marker: Node2D) -> Rect2:
	return Rect2(marker.position, Vector2.ZERO).grow(RADIUS)


func _candidate_at(point: Vector2) -> Node2D:
	for marker: Node2D in get_children():
		if _footprint(marker).has_point(point):
			return marker
	return null
