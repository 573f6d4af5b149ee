class_name CaveShaper
extends Node2D
## Shape mode. While it is visible the mouse paints a mask, and an overlay covers the cells where
## the mask differs from the shown cave.

signal edited(earlier: CaveGrid)

const WALL_TINT := Color(0.42, 0.55, 1.0, 0.7)
const FLOOR_TINT := Color(1.0, 0.72, 0.29, 0.7)
const MAX_BRUSH_RADIUS := 4
const PAINT := {MOUSE_BUTTON_LEFT: CaveGrid.WALL, MOUSE_BUTTON_RIGHT: CaveGrid.FLOOR}
const BRUSH_STEP := {MOUSE_BUTTON_WHEEL_UP: 1, MOUSE_BUTTON_WHEEL_DOWN: -1}

var shown: CaveGrid:
	set(value):
		shown = value
		_compare()
## Null until the first stroke, which starts from the shown cave. Each stroke makes a new one.
var mask: CaveGrid:
	set(value):
		mask = value
		_compare()
## The cells that differ, and their colours. Empty when the two grids differ in size.
var overlay: Dictionary[Vector2i, Color] = {}

var _button := MOUSE_BUTTON_NONE
var _brush_radius := 0
var _cursor := Vector2i(-1, -1)
var _stroke_changed := false


func _unhandled_input(event: InputEvent) -> void:
	if not visible or shown == null or event is not InputEventMouse:
		return
	var from := _cursor
	_cursor = shown.cell_at(make_input_local(event).position)
	if event is InputEventMouseButton:
		_on_button(event)
	elif _button:
		for cell in Geometry2D.bresenham_line(from, _cursor):
			_paint(cell)
	queue_redraw()


func _draw() -> void:
	for cell in overlay:
		draw_rect(_square(cell, 0), overlay[cell])
	if shown and shown.has(_cursor):
		draw_rect(_square(_cursor, _brush_radius), Color.WHITE, false, 1)


func clear_mask() -> void:
	if mask:
		edited.emit(mask)
		mask = null


func _on_button(event: InputEventMouseButton) -> void:
	if event.pressed and event.button_index in BRUSH_STEP:
		_brush_radius = clampi(_brush_radius + BRUSH_STEP[event.button_index], 0, MAX_BRUSH_RADIUS)
	elif event.pressed and event.button_index in PAINT:
		_button = event.button_index
		_stroke_changed = false
		_paint(_cursor)
	elif event.button_index == _button:
		_button = MOUSE_BUTTON_NONE


func _paint(middle: Vector2i) -> void:
	for y in range(middle.y - _brush_radius, middle.y + _brush_radius + 1):
		for x in range(middle.x - _brush_radius, middle.x + _brush_radius + 1):
			if shown.has(Vector2i(x, y)):
				_paint_cell(y * shown.width + x)


func _paint_cell(at: int) -> void:
	var canvas := mask if _mask_fits() else shown
	if canvas.cells[at] == PAINT[_button]:
		return
	if not _stroke_changed or canvas != mask:
		_stroke_changed = true
		edited.emit(mask)
		mask = canvas.copy()
	mask.cells[at] = PAINT[_button]
	_compare_cell(at)


func _mask_fits() -> bool:
	return mask != null and shown != null and mask.size() == shown.size()


func _compare() -> void:
	overlay.clear()
	if _mask_fits():
		for start in range(0, mask.cells.size(), mask.width):
			var end := start + mask.width
			if mask.cells.slice(start, end) != shown.cells.slice(start, end):
				for at in range(start, end):
					_compare_cell(at)
	queue_redraw()


func _compare_cell(at: int) -> void:
	@warning_ignore("integer_division")
	var cell := Vector2i(at % mask.width, at / mask.width)
	if mask.cells[at] == shown.cells[at]:
		overlay.erase(cell)
	else:
		overlay[cell] = WALL_TINT if mask.cells[at] == CaveGrid.WALL else FLOOR_TINT


func _square(cell: Vector2i, radius: int) -> Rect2:
	return Rect2(shown.middle_of(cell), Vector2.ZERO).grow((radius + 0.5) * CaveGrid.CELL_SIZE)
