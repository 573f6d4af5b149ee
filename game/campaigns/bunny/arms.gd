extends "res://campaigns/bunny/scene_campaign.gd"
## Each arm runs the same population, is resized twice, and is then rebuilt for its picture.

const WARM_FRAMES := 300
const MEASURED_FRAMES := 300
const FRAMES_A_DRAW := 100  # drawing without a GPU costs far more than any arm


func run() -> void:
	require(RenderingServer.is_on_render_thread(), "the engine draws on another thread")
	var preset := fixed_preset(given.count, given.seed)
	await open_mark(preset)
	var hud: CanvasLayer = mark.get_node(^"Hud")
	hud.process_mode = Node.PROCESS_MODE_DISABLED
	hud.hide()
	for mode: StringName in BunnyMark.ARMS:
		mark.set_mode(mode)
		_run_frames(WARM_FRAMES)
		measurements[mode + "_step_usec"] = _run_frames(MEASURED_FRAMES)
		observe("measured", preset, [[mark.frame, preset.speed, preset.gravity]])
		for count: int in [preset.count * 2, 1, preset.count]:
			mark.set_count(count)
			observe_fresh("resized", fixed_preset(count, given.seed))
		# A read-back must not stop later writes from arriving.
		advance(50)
		observe("after a read-back", preset, [[60, preset.speed, preset.gravity]])
		await picture(mode)
	mark.arm.hide()
	await picture("empty")


func _run_frames(count: int) -> float:
	var microseconds := 0
	for frame in count:
		var started := Time.get_ticks_usec()
		mark.advance()
		microseconds += Time.get_ticks_usec() - started
		if frame % FRAMES_A_DRAW == 0:
			RenderingServer.force_draw(false)
	return float(microseconds) / count
