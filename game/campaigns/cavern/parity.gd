extends "res://campaigns/campaign.gd"
## The library against the GDScript oracle, on the probes of tasks/cavern/probes.py.
##
## It names the native class as a type, which makes Godot use the host's typed entry. Each probe
## goes through that entry and through the untyped one.

var _generator := CavernGenerator.new()
var _grid: CaveGrid  # the last cave made


func run() -> void:
	var answers := []
	for probe: Dictionary in given.probes:
		answers.append(_ask(probe.method, _decode(probe)))
	results.answers = answers
	_check_wrong_calls()
	_check_acceptance()
	_check_results_outlive_the_owner()


func _ask(method: String, arguments: Array) -> Array:
	var untouched := var_to_bytes(arguments)
	var bytes := _call_typed(method, arguments)
	var error := _generator.last_error()
	require(var_to_bytes(arguments) == untouched, method + " changed its arguments")
	require(_generator.callv(method, arguments) == bytes, "the typed and untyped calls differ")
	var expected := _call_oracle(method, arguments)
	var what := "flags" if method == "classify_positions" else "cells"
	require(error == expected.error, "%s gave error %d, not %d" % [method, error, expected.error])
	require(bytes == expected.bytes, what + " differ from the oracle")
	if what == "cells" and not error:
		_grid = CaveGrid.of(bytes, arguments[1], arguments[2])
	return [error, sha256(bytes)]


func _call_typed(method: String, values: Array) -> PackedByteArray:
	if method == "classify_positions":
		var positions: PackedVector3Array = values[0]
		var radii: PackedFloat32Array = values[1]
		return _generator.classify_positions(
			positions, radii, values[2] as Vector3, float(values[3])
		)
	var n := PackedInt64Array(values.slice(1))
	if method == "generate":
		return _generator.generate(int(values[0]), n[0], n[1], n[2], n[3], n[4])
	var mask: PackedByteArray = values[0]
	return _generator.process_mask(mask, n[0], n[1], n[2], n[3])


func _call_oracle(method: String, arguments: Array) -> CaveOracle.Answer:
	match method:
		"generate":
			return CaveOracle.generate.callv(arguments)
		"process_mask":
			return CaveOracle.process_mask.callv(arguments)
	return CaveOracle.classify_positions.callv(arguments + [_grid])


## Floats come as hex bytes, so that no parser rounds them.
func _decode(probe: Dictionary) -> Array:
	var numbers := Array(PackedInt64Array(probe.numbers))
	var buffers: Array = probe.buffers.map(
		func(hex: String) -> PackedByteArray: return hex.hex_decode()
	)
	if probe.method != "classify_positions":
		return buffers + numbers
	return [
		buffers[0].to_vector3_array(),
		buffers[1].to_float32_array(),
		buffers[2].to_vector3_array()[0],
		buffers[3].decode_double(0),
	]


## An Expression reports a refused call without printing an error.
func _check_wrong_calls() -> void:
	var accepted := {
		"generate(1, 8, 8, 45, 1, 1)": true,
		"generate(1, 8, 8, 45, 1)": false,
		"generate(1, 8, 8, 45, 1, 1, 1)": false,
		"generate(1.5, 8, 8, 45, 1, 1)": false,
		"generate(null, 8, 8, 45, 1, 1)": false,
		"process_mask('text', 8, 8, 1, 1)": false,
		"process_mask(PackedInt32Array(), 8, 8, 1, 1)": false,
		"classify_positions(PackedVector3Array(), PackedFloat32Array(), Vector3(), 1)": true,
		"classify_positions(PackedVector2Array(), PackedFloat32Array(), Vector3(), 1)": false,
		"classify_positions(PackedVector3Array(), PackedFloat64Array(), Vector3(), 1)": false,
	}
	for text: String in accepted:
		var expression := Expression.new()
		require(expression.parse(text) == OK, text + " does not parse")
		expression.execute([], _generator, false)
		require(expression.has_execute_failed() != accepted[text], "the host misjudged " + text)


func _check_acceptance() -> void:
	var cells := _generator.generate(3, 24, 16, 45, 2, 4)
	var kept := cells.duplicate()
	require(_generator.accept_grid(cells, 24, 16) == 1, "the first accepted grid is not #1")
	cells.fill(7)
	require(_generator.accept_grid(cells, 24, 16) == 0, "a grid of wrong cells was accepted")
	_generator.generate(4, 24, 16, 45, 2, 4)
	require(_generator.accepted_cells() == kept, "the accepted grid changed")
	require(_generator.accept_grid(kept, 24, 16) == 2, "a refused grid took an identity")


func _check_results_outlive_the_owner() -> void:
	var cells := _generator.generate(5, 64, 64, 45, 2, 4)
	_generator.generate(6, 64, 64, 45, 2, 4)
	_generator.free()
	require(cells == CaveOracle.generate(5, 64, 64, 45, 2, 4).bytes, "a result was not a copy")
