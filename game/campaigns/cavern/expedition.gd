extends "res://campaigns/cavern/scene_campaign.gd"
## Playing: from the menu to the exit, and what R, C and a failure do to the cave being played.

const TICKS_PER_PICTURE := 70
const PUSH_TICKS := 60  ## After the wall should have been reached.
const MOST_TILES_PER_TICK := 2048
const ARROWS := {
	KEY_LEFT: Vector2i.LEFT, KEY_RIGHT: Vector2i.RIGHT, KEY_UP: Vector2i.UP, KEY_DOWN: Vector2i.DOWN
}

var _steps := 0


func run() -> void:
	await open(Labs.MENU)
	await press("Play Cavern Lab")
	await frames(2)
	game = current_scene
	await settle()
	require(game.cave.grid.cells == oracle_cave(), "the cave differs from the oracle")
	results.generated = game.cave.grid.sha256()
	await _check_walls()
	await _check_rules()
	await _check_supersession()
	await _check_cancel_and_failure()
	await _check_baked()
	await _check_lab_view()
	tap(KEY_ESCAPE)
	await frames(3)
	require(current_scene.scene_file_path == Labs.MENU, "Esc did not leave the lab")
	require(Native.live_owners() == 0, "the lab left an owner behind")


func _check_walls() -> void:
	var grid := game.cave.grid
	for key: Key in ARROWS:
		game.play_again()
		var last_floor := grid.cell_at(Vector2.ZERO)
		while not grid.is_wall(last_floor + ARROWS[key]):
			last_floor += ARROWS[key]
		set_key(key, true)
		var seconds := grid.middle_of(last_floor).length() / Explorer.SPEED
		for _tick in int(seconds * Engine.physics_ticks_per_second) + PUSH_TICKS:
			await physics_frame
			check_on_floor()
		set_key(key, false)
		require(
			grid.cell_at(game.explorer.position) == last_floor, "a walk did not end at the wall"
		)
	game.play_again()


func _check_rules() -> void:
	var quest := game.quest
	var pilot := CaveAutopilot.new(game)
	pilot.stepped.connect(_on_step)
	require(quest.markers.size() == 3, "the preset does not have three markers")
	await pilot.walk_to(quest.exit.position)
	require(quest.exit.has_overlapping_bodies(), "the explorer did not reach the closed exit")
	require(not quest.completed, "the exit opened before the last marker")
	require(await pilot.finish() and quest.markers.is_empty(), "the expedition was not completed")
	await picture("win")
	await press("Play again")
	await settle()
	require(
		not quest.completed and game.explorer.position == Vector2.ZERO, "it did not start again"
	)


func _on_step() -> void:
	check_on_floor()
	_steps += 1
	if _steps % TICKS_PER_PICTURE == 0:
		picture("walk_%03d" % _steps)


func _check_supersession() -> void:
	var first_grid := game.grid_id
	var first_request := game.cave.request_id
	tap(KEY_R)
	await until(game.supply.kernel.generator.is_idle, "the first request")
	for _press in 3:  # in one frame, and perhaps with the first cave half installed
		game.settings.cave_seed += 1
		tap(KEY_R)
	await settle()
	require(game.cave.request_id == first_request + 4, "the newest request did not win")
	require(game.cave.grid.cells == oracle_cave(), "the newest request did not win")
	require(game.grid_id == first_grid + 1, "a superseded cave was installed")


func _check_cancel_and_failure() -> void:
	var shown := game.identity()
	game.settings.cave_seed += 1
	tap(KEY_R)
	tap(KEY_C)
	await _require_still_shown(shown, "Cancelled")

	tap(KEY_R)
	await until(func() -> bool: return game.terrain.progress() < 1, "the install to start")
	tap(KEY_C)
	await _require_still_shown(shown, "Cancelled")

	game.supply.kernel.generator.debug_inject_failure(CaveKernel.Refusal.VALIDATION)
	tap(KEY_R)
	await _require_still_shown(shown, "failed: error 7")

	game.settings.width = 7
	tap(KEY_R)
	await _require_still_shown(shown, "refused: error 1")
	game.settings.width = game.cave.grid.width


func _require_still_shown(identity: String, status: String) -> void:
	await until(game.supply.kernel.generator.is_idle, "the worker to stop")
	await frames(10)
	await settle()
	require(game.identity() == identity, "a cancelled or failed request replaced the cave")
	require(status in hud_text("Status"), "the HUD does not say " + status)


func _check_baked() -> void:
	var before := _tile_count()
	await press("Load baked grid")
	while game.is_busy():
		var added := _tile_count() - before
		require(added <= MOST_TILES_PER_TICK, "one frame installed %d tiles" % added)
		before += added
		await process_frame
	await settle()
	require(game.cave.grid.size() == Vector2i(256, 192), "the baked cave was not installed")
	await play_to_the_exit()
	results.baked = game.cave.grid.sha256()


func _tile_count() -> int:
	var count := 0
	for layer: TileMapLayer in game.terrain.find_children("*", "TileMapLayer", true, false):
		count += layer.get_used_rect().get_area()
	return count


func _check_lab_view() -> void:
	var view: CaveLabView = game.get_node("Hud/LabView")
	var verdict: Label = view.get_node("%Verdict")
	await press("Open Lab")
	for button: String in ["Generate with both", "Classify random places", "Refine shown grid"]:
		await press(button)
		var agreed := verdict.text.begins_with(button.get_slice(" ", 0)) and "agree" in verdict.text
		require(agreed, "the Lab view says: " + verdict.text)
	await picture("lab")
	var shown := view.shown
	game.settings.minimum_region_size = shown.cells.size() + 1
	await press("Refine shown grid")
	require("error 3" in verdict.text and view.shown == shown, "refused settings replaced the grid")
	tap(KEY_ESCAPE)
	require(not view.visible and not paused, "Esc did not close the Lab view")
