extends "res://campaigns/cavern/scene_campaign.gd"
## Authoring with the mouse: candidates, the mask, undo, saved inputs, settings and baking.

const SlowChild := preload("res://campaigns/cavern/slow_child.gd")
const BakeChecks := preload("res://campaigns/cavern/bake_checks.gd")
const BLOCK_RADIUS := 3


func run() -> void:
	var committed := FileAccess.get_sha256(CaveSupply.COMMITTED_ASSET)
	await reopen()
	await press("Candidates")
	await _check_moving_a_candidate()
	await press("Candidates")
	await press("Shape")
	await _check_painting()
	await _check_refining_and_undo()
	await _check_reopening()
	await _check_baking()
	await _check_settings()
	var untouched := FileAccess.get_sha256(CaveSupply.COMMITTED_ASSET) == committed
	require(untouched, "the committed asset was changed")


func _check_moving_a_candidate() -> void:
	var before := game.candidates.positions
	await _drag_candidate(0, _a_wall())
	require(game.candidates.flags[0] == 0, "a candidate in a wall is placeable")
	check_placement()
	tap(KEY_Z, true)
	require(game.candidates.positions == before, "undo did not take back the move")
	check_placement()


## A block of wall over the exit's candidate, and one cell of floor in the rock.
func _check_painting() -> void:
	var grid := game.cave.grid
	var middle := grid.cell_at(game.candidates.positions[0])
	var expected := grid.copy()
	var stroke: Array[Vector2] = []
	for y in range(middle.y - BLOCK_RADIUS, middle.y + BLOCK_RADIUS + 1):
		for x in range(middle.x - BLOCK_RADIUS, middle.x + BLOCK_RADIUS + 1):
			expected.cells[y * grid.width + x] = CaveGrid.WALL
		for side: int in [-BLOCK_RADIUS, BLOCK_RADIUS]:
			stroke.append(on_screen(grid.middle_of(Vector2i(middle.x + side, y))))
	await drag(stroke)
	require(game.shaper.mask.cells == expected.cells, "the stroke painted other cells")
	await click(on_screen(_a_wall()), MOUSE_BUTTON_RIGHT)
	require(not game.shaper.mask.is_wall(grid.cell_at(_a_wall())), "no floor was painted")
	_check_overlay()
	await press("Candidates")
	await picture("shape")
	await press("Undo")
	require(game.shaper.mask.cells == expected.cells, "undo did not take back one stroke")
	_check_overlay()


func _check_refining_and_undo() -> void:
	var original := game.cave.grid.cells
	await _refine()
	require(game.candidates.flags[0] == 0, "the painted block does not block its candidate")
	results.refined = game.cave.grid.sha256()
	tap(KEY_Z, true)
	await settle()
	require(game.cave.grid.cells == original, "undo did not bring back the cave")
	await _refine()


func _check_reopening() -> void:
	await _drag_candidate(0, Vector2(CaveGrid.CELL_SIZE, 0))
	var positions := game.candidates.positions
	var mask := game.shaper.mask.cells
	var refined := game.cave.grid.cells
	await press("Save inputs")
	await reopen()
	require(game.candidates.positions == positions, "the saved candidates did not come back")
	require(game.shaper.mask.cells == mask, "the saved mask did not come back")
	require(game.cave.grid.cells == refined, "the refined cave was not rebuilt")
	await press("Load baked grid")
	await settle()
	await press("Save inputs")
	await reopen()
	require(game.identity() == "request #0 · grid #1 baked", "the baked cave was not reloaded")
	DirAccess.remove_absolute(CaveInputs.PATH)
	await reopen()


func _check_baking() -> void:
	var supply := game.supply
	var expected := BakeChecks.oracle_cells(BakeRequest.of(game.cave.grid, game.settings))
	await _start_held_bake()
	await play_to_the_exit()
	require(supply.is_baking(), "the cave was not played during the bake")
	SlowChild.release(supply.baker)
	await _await_bake(CaveBaker.State.PUBLISHED)
	require(game.cave.source == Cave.Source.SESSION_BAKED, "the bake was not installed")
	require(game.cave.grid.cells == expected, "the baked cave differs from the oracle")
	await play_to_the_exit()
	await press("Play again")

	var asset := FileAccess.get_sha256(CaveSupply.SESSION_ASSET)
	var identity := game.identity()
	await _start_held_bake()
	await press("Cancel bake")
	await _await_bake(CaveBaker.State.CANCELLED)
	SlowChild.use_real_child(supply.baker)
	game.settings.minimum_region_size += expected.size()
	await press("Bake displayed grid")
	await _await_bake(CaveBaker.State.REJECTED)
	game.settings.minimum_region_size -= expected.size()
	require(
		FileAccess.get_sha256(CaveSupply.SESSION_ASSET) == asset, "the last valid asset was lost"
	)
	require(game.identity() == identity, "a bake that was not published replaced the cave")


func _check_settings() -> void:
	game.settings.cave_seed += 1
	await frames(2)
	require(not game.is_busy(), "an edit to the settings started a request")
	require(hud_text("Settings") == game.settings.summary(), "the HUD did not follow the settings")
	await press("Apply settings")
	await settle()
	require(game.cave.grid.cells == oracle_cave(), "Apply did not read the settings")

	var sharing: Expedition = load(SCENE).instantiate()
	game.settings.resource_local_to_scene = true
	var apart: Expedition = load(SCENE).instantiate()
	sharing.settings.fill_percent = 40
	require(game.settings.fill_percent == 40, "two scenes do not share the settings")
	apart.settings.fill_percent = 60
	require(game.settings.fill_percent == 40, "a local copy of the settings leaked back")
	sharing.free()
	apart.free()


func _refine() -> void:
	var expected := BakeChecks.oracle_cells(BakeRequest.of(game.shaper.mask, game.settings))
	await press("Refine mask")
	await settle()
	require(game.cave.grid.cells == expected, "the refined cave differs from the oracle")
	_check_overlay()


func _check_overlay() -> void:
	var differing := {}
	for y in game.cave.grid.height:
		for x in game.cave.grid.width:
			if game.shaper.mask.is_wall(Vector2i(x, y)) != game.cave.grid.is_wall(Vector2i(x, y)):
				differing[Vector2i(x, y)] = true
	var overlay := game.shaper.overlay
	var same := overlay.size() == differing.size() and overlay.has_all(differing.keys())
	require(
		same and game.shaper.is_visible_in_tree(), "the overlay is not on the cells that differ"
	)


## The first wall to the left of the start.
func _a_wall() -> Vector2:
	var cell := game.cave.grid.cell_at(Vector2.ZERO)
	while not game.cave.grid.is_wall(cell):
		cell.x -= 1
	return game.cave.grid.middle_of(cell)


func _drag_candidate(index: int, to: Vector2) -> void:
	await frames(2)
	await drag([on_screen(game.candidates.positions[index]), on_screen(to)])
	require(game.candidates.positions[index] == to, "the candidate did not follow the mouse")


func _start_held_bake() -> void:
	SlowChild.use(game.supply.baker, "hold")
	await press("Bake displayed grid")
	await until(SlowChild.is_holding.bind(game.supply.baker), "the child to stage its cave")


func _await_bake(state: CaveBaker.State) -> void:
	await until(func() -> bool: return not game.supply.is_baking(), "the bake")
	require(game.supply.bake.state == state, "unexpected: " + game.supply.bake.summary())
	await settle()
