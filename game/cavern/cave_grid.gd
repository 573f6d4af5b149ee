@tool
class_name CaveGrid
extends Resource
## Row-major cells, each [constant FLOOR] or [constant WALL]. In the world, the middle of the centre
## cell is at (0, 0), so what is authored near the start stays near it in a cave of any size.

const FLOOR := 0
const WALL := 255
const MAX_SIDE := 1024
const CELL_SIZE := 16

@export var width := 0
@export var height := 0
## What a saved file holds in place of [member cells].
@export_storage var deflated: PackedByteArray:
	get:
		return cells.compress(FileAccess.COMPRESSION_DEFLATE)
	set(value):
		cells = value.decompress_dynamic(MAX_SIDE * MAX_SIDE + 1, FileAccess.COMPRESSION_DEFLATE)

var cells := PackedByteArray()


static func of(bytes: PackedByteArray, columns: int, rows: int) -> CaveGrid:
	var grid := CaveGrid.new()
	grid.cells = bytes
	grid.width = columns
	grid.height = rows
	return grid


func copy() -> CaveGrid:
	return of(cells.duplicate(), width, height)


func size() -> Vector2i:
	return Vector2i(width, height)


func is_whole() -> bool:
	return width > 0 and height > 0 and cells.size() == width * height


func has(cell: Vector2i) -> bool:
	return cell.x >= 0 and cell.y >= 0 and cell.x < width and cell.y < height


## Off the grid, all is wall.
func is_wall(cell: Vector2i) -> bool:
	return not has(cell) or cells[cell.y * width + cell.x] == WALL


## The world position of the grid's top left corner.
func origin() -> Vector2:
	return -(Vector2(width >> 1, height >> 1) + Vector2(0.5, 0.5)) * CELL_SIZE


func cell_at(point: Vector2) -> Vector2i:
	return Vector2i(((point - origin()) / CELL_SIZE).floor())


func middle_of(cell: Vector2i) -> Vector2:
	return origin() + (Vector2(cell) + Vector2(0.5, 0.5)) * CELL_SIZE


func sha256() -> String:
	var context := HashingContext.new()
	context.start(HashingContext.HASH_SHA256)
	if not cells.is_empty():
		context.update(cells)
	return context.finish().hex_encode()


## One pixel a cell: floor is white and wall is black.
func texture() -> ImageTexture:
	var image := Image.create_from_data(width, height, false, Image.FORMAT_L8, cells)
	image.adjust_bcs(1, -1, 1)
	return ImageTexture.create_from_image(image)
