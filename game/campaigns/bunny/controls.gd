extends "res://campaigns/bunny/scene_campaign.gd"
## The controls and the preset's life in every mode, through keys and clicks.


func run() -> void:
	await _play_from_the_menu()
	for index in BunnyMark.ARMS.size():
		var preset := fixed_preset(24, given.seed)
		await open_mark(preset.duplicate())
		advance(5)
		tap(KEY_1 + index)
		require(mark.mode == BunnyMark.ARMS.keys()[index], "a number key chose no mode")
		await _tune(preset)
		await _edit_and_apply(preset)
		await _save_and_reopen()
	tap(KEY_ESCAPE)
	await scene_changed
	require(Native.live_owners() + Native.live_bytes() == 0, "the scene left a population behind")


func _play_from_the_menu() -> void:
	await open(Labs.MENU)
	await press("Play Bunny Mark")
	await frames(2)
	mark = current_scene
	var rate: Label = mark.get_node(^"%Rate")
	var texts := {}
	for _frame in 120:
		await frames(1)
		texts[rate.text] = true
	require(texts.size() in [8, 9], "the statistics changed %d times in 2 s" % texts.size())
	await frames(330)  # until the bunnies no longer rise and fall together
	await picture("play")
	observe("played", mark.preset, [[mark.frame, mark.preset.speed, mark.preset.gravity]])


func _tune(preset: BunnyPreset) -> void:
	observe_fresh("chosen", preset, 20)
	var tuned: BunnyPreset = preset.duplicate()
	tuned.speed = await _slide(^"%Speed", 0.6)
	tuned.gravity = await _slide(^"%Gravity", 0.3)
	require(tuned.speed > preset.speed and tuned.gravity < 0, "a slider did not move")
	advance(30)
	var legs := [[20, preset.speed, preset.gravity], [30, tuned.speed, tuned.gravity]]
	observe("retuned", preset, legs)
	require(_history().begins_with("Custom"), "a retuned run claims to be replayable")
	await press("×2")
	tuned.count *= 2
	observe_fresh("doubled", tuned)
	require(_history().begins_with("Replays"), "a restarted run claims a custom history")


func _edit_and_apply(original: BunnyPreset) -> void:
	var edited := mark.preset
	edited.count = 17
	edited.speed = 2.5
	edited.gravity = 100
	edited.population_seed ^= 1
	await press("Reset")
	observe_fresh("reset after an edit", original)
	edited.draw_scale = 2
	await press("Apply preset")
	observe_fresh("applied", edited)
	mark.preset = fixed_preset(0, 1)
	await press("Apply preset")
	require(mark.frame == 10 and "count" in _history(), "a bad preset was not refused")
	await press("Reset")
	observe_fresh("reset after a refusal", edited)
	mark.preset = edited


func _save_and_reopen() -> void:
	var saved := mark.preset
	var mode := mark.mode
	require(ResourceSaver.save(saved, "user://preset.tres") == OK, "the preset was not saved")
	await open_mark(ResourceLoader.load("user://preset.tres", "", ResourceLoader.CACHE_MODE_IGNORE))
	mark.set_mode(mode)
	observe_fresh("reopened", saved)


func _slide(path: NodePath, share: float) -> float:
	var slider: HSlider = mark.get_node(path)
	await click(slider.global_position + slider.size * Vector2(share, 0.5))
	return slider.value


func _history() -> String:
	return mark.get_node(^"%History").text
