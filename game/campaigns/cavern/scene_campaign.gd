extends "res://campaigns/campaign.gd"
## What the campaigns on the expedition's scene share.

const SCENE := "res://cavern/expedition.tscn"

var game: Expedition


func reopen() -> void:
	game = await open(SCENE)
	await settle()


## Waits for the next cave, and checks all that depends on it.
func settle() -> void:
	await until(func() -> bool: return not game.is_busy(), "a cave to be installed")
	await frames(3)
	check_tiles()
	check_placement()


func oracle_cave() -> PackedByteArray:
	return CaveOracle.generate.callv(game.settings.arguments()).bytes


func hud_text(label: String) -> String:
	return game.get_node("Hud").get_node("%" + label).text


func on_screen(point: Vector2) -> Vector2:
	return root.canvas_transform * point


func check_tiles() -> void:
	var grid := game.cave.grid
	var drawn := PackedByteArray()
	drawn.resize(grid.cells.size())
	drawn.fill(1)
	for layer: TileMapLayer in game.terrain.shown_layers():
		for tile in layer.get_used_cells():
			# A tile's last bit is for the cell to the lower right of its centre.
			var cell := grid.cell_at(layer.to_global(layer.map_to_local(tile)) + Vector2.ONE)
			var wall := layer.get_cell_atlas_coords(tile).x & 8
			drawn[cell.y * grid.width + cell.x] = CaveGrid.WALL if wall else CaveGrid.FLOOR
	require(drawn == grid.cells, "the tiles are not the cave's")
	require(game.supply.kernel.generator.accepted_cells() == grid.cells, "another grid is accepted")
	require(hud_text("Identity") == game.identity(), "the HUD names another cave")


func check_placement() -> void:
	var grid := game.cave.grid
	var points := game.candidates.positions
	var arguments := CaveKernel.classify_arguments(points, CaveCandidates.RADIUS, grid.origin())
	var flags: PackedByteArray = CaveOracle.classify_positions.callv(arguments + [grid]).bytes
	require(game.candidates.flags == flags, "the candidates' flags are not the oracle's")
	var hosts := []
	for index in flags.size():
		if flags[index]:
			hosts.append(points[index])
	var placed := game.quest.get_children().map(
		func(thing: Node2D) -> Vector2: return thing.position
	)
	require(placed == hosts.slice(0, 4), "things are not on the first placeable candidates")
	require(
		hosts.is_empty() or game.quest.exit.position == hosts[0], "the exit is not on the first"
	)


func play_to_the_exit() -> void:
	var pilot := CaveAutopilot.new(game)
	pilot.stepped.connect(check_on_floor)
	require(await pilot.finish(), "the expedition was not completed")


func check_on_floor() -> void:
	var grid := game.cave.grid
	require(not grid.is_wall(grid.cell_at(game.explorer.position)), "walked into a wall")
