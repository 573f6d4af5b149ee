@tool
class_name CaveOracle
extends Object
## The cave in GDScript, a cell at a time. It shares no code with the kernel, and must give the same
## bytes and error codes. It is typed throughout, since it is also the baseline for speed.

const FLOOR := 0
const WALL := 255


class Answer:
	var error: int
	var bytes: PackedByteArray

	func _init(code: int, data := PackedByteArray()) -> void:
		error = code
		bytes = data


static func generate(
	cave_seed: int, width: int, height: int, fill_percent: int, steps: int, minimum: int
) -> Answer:
	var error := _settings_error(width, height, steps, minimum)
	if error != 0:
		return Answer.new(error)
	if fill_percent < 0 or fill_percent > 100:
		return Answer.new(4)
	if cave_seed < 0 or cave_seed > 0xFFFFFFFF:
		return Answer.new(5)
	var state := cave_seed if cave_seed != 0 else 0x9E3779B9
	var cells := PackedByteArray()
	cells.resize(width * height)
	for at in width * height:
		state ^= (state << 13) & 0xFFFFFFFF
		state ^= state >> 17
		state ^= (state << 5) & 0xFFFFFFFF
		cells[at] = WALL if state % 100 < fill_percent else FLOOR
	return _refine(cells, width, height, steps, minimum)


static func process_mask(
	mask: PackedByteArray, width: int, height: int, steps: int, minimum: int
) -> Answer:
	var error := _settings_error(width, height, steps, minimum)
	if error != 0:
		return Answer.new(error)
	if mask.size() != width * height:
		return Answer.new(8)
	if mask.count(FLOOR) + mask.count(WALL) != mask.size():
		return Answer.new(9)
	return _refine(mask.duplicate(), width, height, steps, minimum)


## With no grid yet, pass null.
static func classify_positions(
	positions: PackedVector3Array,
	radii: PackedFloat32Array,
	origin: Vector3,
	cell_size: float,
	grid: CaveGrid
) -> Answer:
	if positions.size() != radii.size():
		return Answer.new(10)
	if positions.size() > 16384:
		return Answer.new(11)
	if not is_finite(cell_size) or cell_size <= 0.0:
		return Answer.new(12)
	if grid == null:
		return Answer.new(13)
	var flags := PackedByteArray()
	for index in positions.size():
		# Subtracting the vectors themselves would round to 32 bits.
		var columns := _covered(positions[index].x - origin.x, radii[index], cell_size, grid.width)
		var rows := _covered(positions[index].z - origin.z, radii[index], cell_size, grid.height)
		flags.append(255 if _all_floor(grid, columns, rows) else 0)
	return Answer.new(0, flags)


static func _covered(centre: float, radius: float, cell_size: float, side: int) -> Array:
	var low := floorf((centre - radius) / cell_size)
	var high := floorf((centre + radius) / cell_size)
	if is_nan(low) or is_nan(high) or radius < 0.0 or low < 0.0 or high >= side:
		return []
	return range(int(low), int(high) + 1)


static func _all_floor(grid: CaveGrid, columns: Array, rows: Array) -> bool:
	for y: int in rows:
		for x: int in columns:
			if grid.cells[y * grid.width + x] == WALL:
				return false
	return not columns.is_empty() and not rows.is_empty()


static func _settings_error(width: int, height: int, steps: int, minimum: int) -> int:
	if width < 8 or width > 1024 or height < 8 or height > 1024:
		return 1
	if steps < 0 or steps > 12:
		return 2
	return 3 if minimum < 1 or minimum > width * height else 0


static func _refine(
	cells: PackedByteArray, width: int, height: int, steps: int, minimum: int
) -> Answer:
	var centre := (height >> 1) * width + (width >> 1)
	var border := _border(width, height)
	_close_and_open(cells, width, border, centre)
	for _step in steps:
		cells = _smoothed(cells, width, height)
		_close_and_open(cells, width, border, centre)

	var first_cells := PackedInt32Array()
	for region in _regions(cells, width):
		if region.size() >= minimum or region.has(centre):
			first_cells.append(region[0])
		else:
			for at in region:
				cells[at] = WALL
	for index in range(1, first_cells.size()):
		_dig(cells, width, first_cells[index], first_cells[0])

	for at in border:
		if cells[at] != WALL:
			return Answer.new(7)
	return Answer.new(0, cells) if _regions(cells, width).size() == 1 else Answer.new(7)


static func _border(width: int, height: int) -> PackedInt32Array:
	var border := PackedInt32Array(range(width) + range((height - 1) * width, height * width))
	for y in height:
		border.append(y * width)
		border.append(y * width + width - 1)
	return border


static func _close_and_open(
	cells: PackedByteArray, width: int, border: PackedInt32Array, centre: int
) -> void:
	for at in border:
		cells[at] = WALL
	for row: int in [centre - width, centre, centre + width]:
		for at in range(row - 1, row + 2):
			cells[at] = FLOOR


static func _smoothed(cells: PackedByteArray, width: int, height: int) -> PackedByteArray:
	var result := cells.duplicate()
	for y in range(1, height - 1):
		for at in range(y * width + 1, y * width + width - 1):
			var total := cells[at - 1] + cells[at] + cells[at + 1]
			total += cells[at - width - 1] + cells[at - width] + cells[at - width + 1]
			total += cells[at + width - 1] + cells[at + width] + cells[at + width + 1]
			result[at] = WALL if total >= 5 * WALL else FLOOR
	return result


static func _regions(cells: PackedByteArray, width: int) -> Array[PackedInt32Array]:
	var seen := cells.duplicate()
	var sides := PackedInt32Array([-1, 1, -width, width])
	var regions: Array[PackedInt32Array] = []
	for start in seen.size():
		if seen[start] == WALL:
			continue
		seen[start] = WALL
		var region := PackedInt32Array([start])
		var visited := 0
		while visited < region.size():
			for side in sides:
				var at := region[visited] + side
				if seen[at] == FLOOR:
					seen[at] = WALL
					region.append(at)
			visited += 1
		regions.append(region)
	return regions


## Up to the goal's row, then along it, stopping at the first floor.
static func _dig(cells: PackedByteArray, width: int, start: int, goal: int) -> void:
	var at := start
	while true:
		if at - at % width > goal:
			at -= width
		else:
			at += 1 if at < goal else -1
		if cells[at] == FLOOR:
			return
		cells[at] = FLOOR
