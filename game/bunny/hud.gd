extends CanvasLayer
## Bunny Mark's controls, and its statistics.

const STATISTICS_SECONDS := 0.25
const MODE_NAMES: Array[String] = [
	"1  GDScript, a sprite each",
	"2  GDScript, one buffer",
	"3  Native, a call each",
	"4  Native, one buffer",
]

var _modes := ButtonGroup.new()
var _step_microseconds := 0
var _steps := 0
var _seconds := 0.0

@onready var _mark: BunnyMark = owner


func _ready() -> void:
	for index in MODE_NAMES.size():
		_add_mode(index)
	%Count.max_value = BunnyPreset.LIMITS.count[1]
	%Count.value_changed.connect(_resize)
	%Fewer.pressed.connect(func() -> void: %Count.value /= 2)
	%More.pressed.connect(func() -> void: %Count.value *= 2)
	%Speed.value_changed.connect(_set_speed)
	%Gravity.value_changed.connect(_set_gravity)
	%Tuning.hide()  # until a preset is accepted, there is nothing to change


func _process(delta: float) -> void:
	_seconds += delta
	if _seconds >= STATISTICS_SECONDS and _steps > 0:
		%Step.text = "%.3f ms a step" % (_step_microseconds / 1000.0 / _steps)
		%Rate.text = "%d fps  ·  frame %d" % [Engine.get_frames_per_second(), _mark.frame]
		_forget_steps()


func count_step(microseconds: int) -> void:
	_step_microseconds += microseconds
	_steps += 1


func show_values() -> void:
	var values := _mark.running
	_modes.get_buttons()[BunnyMark.ARMS.keys().find(_mark.mode)].button_pressed = true
	%Count.set_value_no_signal(values.count)
	%Speed.set_value_no_signal(values.speed)
	%Gravity.set_value_no_signal(values.gravity)
	%SpeedLabel.text = "Speed  %.2f" % values.speed
	%GravityLabel.text = "Gravity  %d" % values.gravity
	var replay := "Replays from seed %d" % values.population_seed
	%History.text = replay if _mark.replayable else "Custom history: retuned on the way"
	%Tuning.show()
	if _mark.frame == 0:
		_forget_steps()


func show_refusal(reason: String) -> void:
	%History.text = "Preset refused: " + reason


func _add_mode(index: int) -> void:
	var key := InputEventKey.new()
	key.physical_keycode = (KEY_1 + index) as Key
	var button := Button.new()
	button.text = MODE_NAMES[index]
	button.alignment = HORIZONTAL_ALIGNMENT_LEFT
	button.toggle_mode = true
	button.button_group = _modes
	button.shortcut = Shortcut.new()
	button.shortcut.events = [key]
	button.pressed.connect(_mark.set_mode.bind(BunnyMark.ARMS.keys()[index]))
	%Modes.add_child(button)


func _resize(count: float) -> void:
	_mark.set_count(int(count))
	%Count.get_line_edit().release_focus()  # so that the number keys choose a mode again


func _set_speed(speed: float) -> void:
	_mark.retune(speed, _mark.running.gravity)


func _set_gravity(gravity: float) -> void:
	_mark.retune(_mark.running.speed, gravity)


func _forget_steps() -> void:
	_step_microseconds = 0
	_steps = 0
	_seconds = 0
