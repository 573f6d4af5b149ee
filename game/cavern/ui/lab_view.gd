class_name CaveLabView
extends Control
## The kernel beside the GDScript oracle: the same call to both, their times, and whether each byte
## agrees. The expedition is paused meanwhile. The fields edit its settings Resource.

const BENCHMARK_SIDES: Array[int] = [512, 1024]
const SAMPLE_COUNT := 2000
const AGREE := Color("5fe07a")
const DIFFER := Color("ff5a52")

var shown: CaveGrid

var _settings: CaveSettings
var _kernel := CaveKernel.new()  # its own, so that the expedition's accepted grid stays


func _init() -> void:
	add_child(_kernel)


func _unhandled_key_input(event: InputEvent) -> void:
	if visible and event.is_action_pressed(&"ui_cancel"):
		get_viewport().set_input_as_handled()
		close()


func open(game: Expedition) -> void:
	_settings = game.settings
	_add_fields()
	show()
	get_tree().paused = true
	generate()


func close() -> void:
	hide()
	get_tree().paused = false


func generate() -> void:
	_generate_from(_settings)


func refine() -> void:
	if shown:
		var arguments := [shown.cells, shown.width, shown.height]
		arguments += [_settings.smoothing_steps, _settings.minimum_region_size]
		_compare_caves("Refine", &"process_mask", CaveOracle.process_mask, arguments, shown.size())


func classify() -> void:
	if shown == null:
		return
	var random := RandomNumberGenerator.new()
	random.seed = _settings.cave_seed
	var points := PackedVector2Array()
	for _point in SAMPLE_COUNT:
		points.append(
			shown.origin() * Vector2(random.randf_range(-1, 1), random.randf_range(-1, 1))
		)
	_kernel.accept(shown)
	var arguments := CaveKernel.classify_arguments(points, CaveCandidates.RADIUS, shown.origin())
	var oracle := CaveOracle.classify_positions.bind(shown)
	var flags := _compare("Classify", &"classify_positions", oracle, arguments)[0]
	_log("    %d of %d are placeable" % [flags.count(255), flags.size()])


func benchmark() -> void:
	for side in BENCHMARK_SIDES:
		_show_verdict("Timing %d × %d; GDScript takes seconds" % [side, side], Color.WHITE)
		await get_tree().create_timer(0.1).timeout  # so that the line is drawn first
		var settings: CaveSettings = _settings.duplicate()
		settings.width = side
		settings.height = side
		_generate_from(settings)


func _generate_from(settings: CaveSettings) -> void:
	var cave_size := Vector2i(settings.width, settings.height)
	_compare_caves("Generate", &"generate", CaveOracle.generate, settings.arguments(), cave_size)


func _compare_caves(
	title: String, method: StringName, oracle: Callable, arguments: Array, cave_size: Vector2i
) -> void:
	var both := _compare(
		"%s %d × %d" % [title, cave_size.x, cave_size.y], method, oracle, arguments
	)
	if both[0].is_empty() or both[1].is_empty():
		return  # refused settings keep the shown grid
	shown = CaveGrid.of(both[0], cave_size.x, cave_size.y)
	%KernelMap.texture = shown.texture()
	%OracleMap.texture = CaveGrid.of(both[1], cave_size.x, cave_size.y).texture()
	_log("    sha256 %s" % shown.sha256().left(24))


## Returns the kernel's bytes and the oracle's.
func _compare(
	title: String, method: StringName, oracle: Callable, arguments: Array
) -> Array[PackedByteArray]:
	var started := Time.get_ticks_usec()
	var bytes: PackedByteArray = _kernel.generator.callv(method, arguments)
	var between := Time.get_ticks_usec()
	var expected: CaveOracle.Answer = oracle.callv(arguments)
	var times := [(between - started) / 1000.0, (Time.get_ticks_usec() - between) / 1000.0]
	if bytes != expected.bytes or _kernel.last_error() != expected.error:
		_show_verdict(title + ": the kernel and the oracle differ", DIFFER)
	elif expected.error:
		_show_verdict(
			"%s: both refuse, with %s" % [title, CaveKernel.describe(expected.error)], DIFFER
		)
	else:
		_show_verdict("%s: all %d bytes agree" % [title, bytes.size()], AGREE)
	%KernelTitle.text = "Native kernel · %.2f ms" % times[0]
	%OracleTitle.text = "GDScript oracle · %.1f ms" % times[1]
	_log("%s: %.2f ms and %.1f ms" % ([title] + times))
	return [bytes, expected.bytes]


func _show_verdict(text: String, colour: Color) -> void:
	%Verdict.text = text
	%Verdict.modulate = colour


func _log(line: String) -> void:
	%Log.text += line + "\n"


func _add_fields() -> void:
	for child in %Fields.get_children():
		child.free()
	for property in _settings.get_property_list():
		if property.hint != PROPERTY_HINT_RANGE:
			continue
		var label := Label.new()
		label.text = property.name.capitalize()
		label.size_flags_horizontal = SIZE_EXPAND_FILL
		var field := SpinBox.new()
		field.min_value = property.hint_string.get_slice(",", 0).to_float()
		field.max_value = property.hint_string.get_slice(",", 1).to_float()
		field.value = _settings.get(property.name)
		field.value_changed.connect(
			func(value: float) -> void: _settings.set(property.name, int(value))
		)
		%Fields.add_child(label)
		%Fields.add_child(field)
