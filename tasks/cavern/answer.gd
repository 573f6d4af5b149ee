# Puts the probes in probes.gd to the GDScript oracle, and prints one line for each.
# godot.py writes that file. Numbers travel as bytes, so that no float is rounded by a parser.
extends SceneTree

const Oracle = preload("res://oracle.gd")
const Probes = preload("res://probes.gd")

var cave = []
var cave_width = 0
var cave_height = 0


func _initialize():
	# Godot 4 moved the clock from OS to Time.
	var clock = Engine.get_singleton("Time") if Engine.has_singleton("Time") else OS
	for encoded in Probes.ENCODED:
		var probe = StreamPeerBuffer.new()
		probe.data_array = Marshalls.base64_to_raw(encoded)
		var started = clock.call("get_ticks_usec")
		var answer = _answer(probe)
		var microseconds = clock.call("get_ticks_usec") - started
		var reply = StreamPeerBuffer.new()
		reply.put_u8(answer[0])
		for value in answer[1]:
			reply.put_u8(value)
		print("ANSWER ", microseconds, " ", Marshalls.raw_to_base64(reply.data_array))
	quit()


func _answer(probe):
	var kind = probe.get_u8()
	if kind == 2:
		return _classify(probe)
	var width = probe.get_64()
	var height = probe.get_64()
	var steps = probe.get_64()
	var minimum = probe.get_64()
	var answer
	if kind == 0:
		var seed_value = probe.get_64()
		answer = Oracle.generate(seed_value, width, height, probe.get_64(), steps, minimum)
	else:
		var mask = []
		for _cell in range(probe.get_available_bytes()):
			mask.append(probe.get_u8())
		answer = Oracle.process_mask(mask, width, height, steps, minimum)
	if answer[0] == 0:
		cave = answer[1]
		cave_width = width
		cave_height = height
	return answer


func _classify(probe):
	var cell_size = probe.get_double()
	var origin = _vector(probe)
	var positions = []
	for _position in range(probe.get_64()):
		positions.append(_vector(probe))
	var radii = []
	while probe.get_available_bytes() > 0:
		radii.append(probe.get_float())
	return Oracle.classify_positions(
		cave, cave_width, cave_height, positions, radii, origin, cell_size
	)


func _vector(probe):
	var x = probe.get_float()
	var y = probe.get_float()
	return Vector3(x, y, probe.get_float())
