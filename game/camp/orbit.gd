extends Node3D
## Turns the camera round the fire with A and D or a drag, and zooms with W and S or the wheel.

const NEAREST := 5.0
const FARTHEST := 16.0
const WHEEL_METRES := {MOUSE_BUTTON_WHEEL_UP: -0.7, MOUSE_BUTTON_WHEEL_DOWN: 0.7}

@onready var _camera: Camera3D = $Camera


func _process(delta: float) -> void:
	rotation.y += Input.get_axis(&"move_left", &"move_right") * 1.5 * delta
	_zoom(Input.get_axis(&"move_up", &"move_down") * 8 * delta)


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and event.button_mask:
		rotation.y -= event.relative.x * 0.006
	elif event is InputEventMouseButton and event.pressed:
		_zoom(WHEEL_METRES.get(event.button_index, 0))


func _zoom(metres: float) -> void:
	_camera.position.z = clampf(_camera.position.z + metres, NEAREST, FARTHEST)
