extends "res://campaigns/bunny/scene_campaign.gd"
## One arm of the speed claim. A step includes the engine's own copy of the buffer.

const WARM_FRAMES := 30
const MEASURED_FRAMES := 101


func run() -> void:
	var preset := fixed_preset(given.count, 1)
	await open_mark(preset)
	mark.set_mode(given.arm)
	advance(WARM_FRAMES)
	var times: Array[int] = []
	mark.stepped.connect(func(microseconds: int) -> void: times.append(microseconds))
	advance(MEASURED_FRAMES)
	times.sort()
	measurements.seconds = maxi(1, times[times.size() >> 1]) / 1e6
	var instances := drawn(preset)
	require(instances.size() == preset.count * BunnyRules.INSTANCE_FLOATS, "bunnies are missing")
	results.state = sha256(mark.arm.state().to_byte_array())
	results.drawn = sha256(instances.to_byte_array())
