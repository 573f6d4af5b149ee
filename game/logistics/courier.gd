class_name Courier
extends Node2D
## A worker on the screen. It glides to the cell that the post's snapshot gives.

enum State { IDLE, FETCHING, CARRYING }

const RADIUS := 22.0
const SHADOW := Color(0, 0, 0, 0.25)
const BODY := preload("res://logistics/art/courier.svg")
const PARCEL := preload("res://logistics/art/parcel.svg")
const COATS: Array[Color] = [Color("9aa3b8"), Color("3f8cf0"), Color("f0653f")]  # by state

var id: int
var cell: Vector2i
var state := State.IDLE
var job_id := 0
var selected := false

var _bob := 0.0


func _process(delta: float) -> void:
	# A little apart, so that workers on one cell can all be seen.
	var target := Town.centre_of(cell) + Vector2.from_angle(id * 2.4) * 6
	var has_jumped := position.distance_to(target) > 2.5 * Town.CELL
	var stride := Town.CELL * Dispatcher.TICKS_A_SECOND * delta
	position = target if has_jumped else position.move_toward(target, stride)
	_bob = 0.0 if position == target else absf(sin((position.x + position.y) / 9)) * 3
	queue_redraw()


func _draw() -> void:
	if selected:
		draw_circle(Vector2(0, -2), RADIUS, Color.WHITE, false, 2.5, true)
	draw_set_transform(Vector2(0, 14), 0, Vector2(1, 0.4))
	draw_circle(Vector2.ZERO, 12, SHADOW)
	draw_set_transform(Vector2(0, -_bob))
	draw_circle(Vector2(0, 3), 10, COATS[state])
	draw_texture_rect(BODY, Rect2(-16, -23, 32, 40), false)
	var font := ThemeDB.fallback_font
	draw_string(font, Vector2(-12, 9), str(id), HORIZONTAL_ALIGNMENT_CENTER, 24, 12)
	if state == State.CARRYING:
		draw_texture_rect(PARCEL, Rect2(-10, -37, 20, 20), false)


## Takes its row of the snapshot: id, cell x, cell y, state and job id.
func follow(row: PackedFloat32Array) -> void:
	cell = Vector2i(int(row[1]), int(row[2]))
	state = int(row[3]) as State
	job_id = int(row[4])


func activity() -> String:
	return State.keys()[state].to_lower()


func covers(point: Vector2) -> bool:
	return position.distance_to(point) <= RADIUS
