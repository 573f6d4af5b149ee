extends Object
## Route lengths from the engine's own path finder, which shares nothing with the kernel.


static func steps(layout: String, from: Vector2i, to: Vector2i) -> int:
	var rows := layout.split("\n", false)
	var grid := AStarGrid2D.new()
	grid.region = Rect2i(0, 0, rows[0].length(), rows.size())
	grid.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_NEVER
	grid.update()
	for y in rows.size():
		for x in rows[y].length():
			grid.set_point_solid(Vector2i(x, y), rows[y][x] == "#")
	return grid.get_id_path(from, to).size() - 1
