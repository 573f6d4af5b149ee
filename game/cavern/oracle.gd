# The cave in GDScript, a cell at a time. Each function returns [error code, array of bytes].
# It keeps to what Godot 3 and Godot 4 share: plain arrays, and no named base class.

const FLOOR = 0
const WALL = 255


static func generate(seed_value, width, height, fill_percent, steps, minimum):
	var error = _settings_error(width, height, steps, minimum)
	if error != 0:
		return [error, []]
	if fill_percent < 0 or fill_percent > 100:
		return [4, []]
	if seed_value < 0 or seed_value > 0xFFFFFFFF:
		return [5, []]
	var state = seed_value if seed_value != 0 else 0x9E3779B9
	var cells = []
	for _cell in range(width * height):
		state ^= (state << 13) & 0xFFFFFFFF
		state ^= state >> 17
		state ^= (state << 5) & 0xFFFFFFFF
		cells.append(WALL if state % 100 < fill_percent else FLOOR)
	return _refine(cells, width, height, steps, minimum)


static func process_mask(mask, width, height, steps, minimum):
	var error = _settings_error(width, height, steps, minimum)
	if error != 0:
		return [error, []]
	if mask.size() != width * height:
		return [8, []]
	var cells = []
	for cell in mask:
		if cell != FLOOR and cell != WALL:
			return [9, []]
		cells.append(cell)
	return _refine(cells, width, height, steps, minimum)


# Positions and the origin are Vector3. With no grid yet, pass no cells.
static func classify_positions(cells, width, height, positions, radii, origin, cell_size):
	if positions.size() != radii.size():
		return [10, []]
	if positions.size() > 16384:
		return [11, []]
	if is_nan(cell_size) or is_inf(cell_size) or cell_size <= 0.0:
		return [12, []]
	if cells.size() == 0:
		return [13, []]
	var flags = []
	for index in range(positions.size()):
		# Subtracting the vectors themselves would round to 32 bits.
		var columns = _covered(positions[index].x - origin.x, radii[index], cell_size, width)
		var rows = _covered(positions[index].z - origin.z, radii[index], cell_size, height)
		flags.append(255 if _all_floor(cells, width, columns, rows) else 0)
	return [0, flags]


static func _covered(centre, radius, cell_size, side):
	var low = floor((centre - radius) / cell_size)
	var high = floor((centre + radius) / cell_size)
	if is_nan(low) or is_nan(high) or radius < 0.0 or low < 0.0 or high >= side:
		return []
	return range(int(low), int(high) + 1)


static func _all_floor(cells, width, columns, rows):
	for y in rows:
		for x in columns:
			if cells[y * width + x] == WALL:
				return false
	return columns.size() > 0 and rows.size() > 0


static func _settings_error(width, height, steps, minimum):
	if width < 8 or width > 1024 or height < 8 or height > 1024:
		return 1
	if steps < 0 or steps > 12:
		return 2
	return 3 if minimum < 1 or minimum > width * height else 0


static func _refine(cells, width, height, steps, minimum):
	var centre = (height >> 1) * width + (width >> 1)
	var border = _border(width, height)
	_close_and_open(cells, width, border, centre)
	for _step in range(steps):
		cells = _smoothed(cells, width, height)
		_close_and_open(cells, width, border, centre)

	var first_cells = []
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
			return [7, []]
	return [0, cells] if _regions(cells, width).size() == 1 else [7, []]


static func _border(width, height):
	var border = range(width) + range((height - 1) * width, height * width)
	for y in range(height):
		border.append(y * width)
		border.append(y * width + width - 1)
	return border


static func _close_and_open(cells, width, border, centre):
	for at in border:
		cells[at] = WALL
	for row in [centre - width, centre, centre + width]:
		for at in [row - 1, row, row + 1]:
			cells[at] = FLOOR


static func _smoothed(cells, width, height):
	var result = cells.duplicate()
	for y in range(1, height - 1):
		for at in range(y * width + 1, y * width + width - 1):
			var total = cells[at - 1] + cells[at] + cells[at + 1]
			total += cells[at - width - 1] + cells[at - width] + cells[at - width + 1]
			total += cells[at + width - 1] + cells[at + width] + cells[at + width + 1]
			result[at] = WALL if total >= 5 * WALL else FLOOR
	return result


static func _regions(cells, width):
	var seen = cells.duplicate()
	var sides = [-1, 1, -width, width]
	var regions = []
	for start in range(seen.size()):
		if seen[start] == WALL:
			continue
		seen[start] = WALL
		var region = [start]
		var visited = 0
		while visited < region.size():
			for side in sides:
				var at = region[visited] + side
				if seen[at] == FLOOR:
					seen[at] = WALL
					region.append(at)
			visited += 1
		regions.append(region)
	return regions


# Up to the goal's row, then along it, stopping at the first floor.
static func _dig(cells, width, start, goal):
	var at = start
	while true:
		if at - at % width > goal:
			at -= width
		else:
			at += 1 if at < goal else -1
		if cells[at] == FLOOR:
			return
		cells[at] = FLOOR
