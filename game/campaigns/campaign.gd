extends SceneTree
## The base of every campaign. It drives the real scenes with injected keys and clicks.
##
## tasks/labs/campaign.py starts one, and reads its report. Override [method run].

const Record := preload("res://campaigns/record.gd")
const SIZE := Vector2i(1280, 720)

var record := Record.new(self)
## What the harness passed. JSON makes every number a float.
var given := record.given
## What must be the same on every run.
var results := record.results
var measurements := record.measurements


func _initialize() -> void:
	RenderingServer.render_loop_enabled = false  # only the pictures are drawn
	await process_frame
	root.size = SIZE  # a headless window starts at 64 x 64
	await run()
	record.finish()


func run() -> void:
	await frames(1)


func require(condition: bool, reason: String) -> void:
	record.require(condition, reason)


## Waits until [param condition] returns true, for a time that the wall clock bounds.
func until(condition: Callable, reason: String) -> void:
	await record.until(condition, reason)


func frames(count: int) -> void:
	for _frame in count:
		await process_frame


## Replaces the running scene.
func open(path: String) -> Node:
	change_scene_to_file(path)
	await scene_changed
	await frames(2)
	return current_scene


func set_key(key: Key, pressed: bool, ctrl := false) -> void:
	var event := InputEventKey.new()
	event.keycode = key
	event.physical_keycode = key
	event.pressed = pressed
	event.ctrl_pressed = ctrl
	_send(event)


## Presses and releases a key within this frame.
func tap(key: Key, ctrl := false) -> void:
	set_key(key, true, ctrl)
	set_key(key, false, ctrl)


## Presses at the first point, moves through the rest and releases. Points are in the viewport.
func drag(points: Array[Vector2], button := MOUSE_BUTTON_LEFT) -> void:
	_move_mouse(points[0], 0)
	_set_button(points[0], button, true)
	for point: Vector2 in points.slice(1):
		_move_mouse(point, 1 << (button - 1))
	_set_button(points[-1], button, false)
	await frames(1)


func click(point: Vector2, button := MOUSE_BUTTON_LEFT) -> void:
	await drag([point], button)


## Clicks the visible button that has this text.
func press(text: String) -> void:
	await frames(1)  # containers lay out at the end of a frame
	for button: Button in root.find_children("*", "Button", true, false):
		if button.text == text and button.is_visible_in_tree():
			await click(button.get_global_transform_with_canvas() * (button.size / 2))
			return
	require(false, "no button says " + text)


## Draws a frame and saves it for the harness. Does nothing without a window.
func picture(title: String) -> void:
	if DisplayServer.get_name() != "headless":
		await frames(1)
		RenderingServer.force_draw(false)
		record.add_picture(title, root.get_texture().get_image())


static func sha256(bytes: PackedByteArray) -> String:
	var context := HashingContext.new()
	context.start(HashingContext.HASH_SHA256)
	if not bytes.is_empty():
		context.update(bytes)
	return context.finish().hex_encode()


func _move_mouse(point: Vector2, mask: int) -> void:
	var event := InputEventMouseMotion.new()
	event.position = point
	event.button_mask = mask
	_send(event)


func _set_button(point: Vector2, button: MouseButton, pressed: bool) -> void:
	var event := InputEventMouseButton.new()
	event.position = point
	event.button_index = button
	event.pressed = pressed
	_send(event)


func _send(event: InputEvent) -> void:
	Input.parse_input_event(event)
	Input.flush_buffered_events()
