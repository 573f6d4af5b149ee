class_name CaveTiles
extends Object
## Draws the tile set, and picks tiles for a grid.
##
## A tile is centred where four cells meet, so 16 shapes give every edge and corner. A column of the
## atlas is a shape, with a bit for each of those cells that is a wall. A row is a variant of it.

const SIZE := CaveGrid.CELL_SIZE
## The cells of tile (0, 0), in the order of the bits.
const CORNERS: Array[Vector2i] = [
	Vector2i(-1, -1), Vector2i(0, -1), Vector2i(-1, 0), Vector2i(0, 0)
]
const ALL_FLOOR := 0
const ALL_WALL := 15
const PLAIN_ROWS := 4
const TILES_PER_ORNAMENT := 13
const FACE_HEIGHT := 7  ## Of a wall's south side, in pixels.
const EDGE := 0.46  ## Under a half, so that walls which touch at a corner are drawn joined.

const OUTLINE := Color("141120")
const ROCK := Color("2c3150")
const RIM := Color("8f98c0")
const FACE := Color("6a6888")
const EARTH := Color("a3866a")
const ORNAMENT_PALETTE := {
	"g": Color("b9b4b8"),
	"G": Color("77707e"),
	",": Color("735c4b"),
	"m": Color("7fa35a"),
	"M": Color("567a48"),
	"p": Color("c77de0"),
	"P": Color("8a4fb0"),
	"w": Color("f1e6d2"),
}
const ORNAMENTS := [
	[".gg.....", "gggG....", "GGGG..g.", ",,,,.gGG", ".....,,,"],
	["..m...m.", "m.m..m..", ".mM.mM.m", ".MM.MMM.", ",,,.,,,."],
	[".ppw....", "pwppp.p.", "PPPPPpPp", "..w...w.", ".,w,.,,,"],
	[",.......", ".,,...,.", "...,,,..", "....,...", "....,,.."],
]


static func tile_set() -> TileSet:
	var tiles := TileSet.new()
	tiles.tile_size = Vector2i(SIZE, SIZE)
	tiles.add_physics_layer()
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(_atlas_image())
	atlas.texture_region_size = tiles.tile_size
	tiles.add_source(atlas, 0)
	for tile in _all_tiles():
		atlas.create_tile(tile)
		if tile.x != ALL_WALL:  # nobody can reach solid rock
			_add_collision(atlas.get_tile_data(tile, 0), tile.x)
	return tiles


## The atlas tile for the top left corner of this cell.
static func tile_for(grid: CaveGrid, cell: Vector2i) -> Vector2i:
	var shape := 0
	for bit in CORNERS.size():
		shape |= int(grid.is_wall(cell + CORNERS[bit])) << bit
	var draw := hash(cell)
	var ornament := shape == ALL_FLOOR and draw % TILES_PER_ORNAMENT == 0
	return Vector2i(shape, PLAIN_ROWS + draw % ORNAMENTS.size() if ornament else draw % PLAIN_ROWS)


static func _all_tiles() -> Array[Vector2i]:
	var tiles: Array[Vector2i] = []
	for shape in ALL_WALL + 1:
		for row in PLAIN_ROWS + (ORNAMENTS.size() if shape == ALL_FLOOR else 0):
			tiles.append(Vector2i(shape, row))
	return tiles


## A square for each wall's quarter of the tile, so the collision is exactly the grid's.
static func _add_collision(tile: TileData, shape: int) -> void:
	var unit := PackedVector2Array([Vector2.ZERO, Vector2.RIGHT, Vector2.ONE, Vector2.DOWN])
	for bit in CORNERS.size():
		if shape >> bit & 1:
			var quarter := Transform2D(0, CORNERS[bit]).scaled(Vector2(SIZE, SIZE) / 2)
			var index := tile.get_collision_polygons_count(0)
			tile.add_collision_polygon(0)
			tile.set_collision_polygon_points(0, index, quarter * unit)


static func _atlas_image() -> Image:
	var rows := PLAIN_ROWS + ORNAMENTS.size()
	var image := Image.create_empty((ALL_WALL + 1) * SIZE, rows * SIZE, false, Image.FORMAT_RGB8)
	for tile in _all_tiles():
		for y in SIZE:
			for x in SIZE:
				var pixel := Vector2i(x, y)
				image.set_pixelv(tile * SIZE + pixel, _colour(tile, pixel))
	return image


static func _colour(tile: Vector2i, pixel: Vector2i) -> Color:
	var here := _rockiness(tile, pixel)
	if here < EDGE:
		var shadow := maxf(here, _rockiness(tile, pixel + Vector2i(-1, -4)))
		return _earth(tile.y, pixel).darkened(snappedf(minf(shadow * 0.8, 0.45), 0.15))
	if here < EDGE + 0.09:
		return OUTLINE
	var below := _rockiness(tile, pixel + Vector2i(0, FACE_HEIGHT))
	if below < EDGE:
		var crack := _noise(tile.y, Vector2i(pixel.x, (pixel.y + pixel.x * 3) >> 3), 5) == 0
		return FACE.darkened((1 - here) * 0.9 + (0.3 if crack else 0.0))
	var inward := inverse_lerp(EDGE, 1, minf(here, below))
	var fleck := _noise(tile.y, Vector2i(pixel.x >> 1, pixel.y >> 1), 9) == 0
	return RIM.lerp(ROCK.lightened(0.04 if fleck else 0.0), snappedf(inward, 0.33))


## From 0 in open floor to 1 in solid rock: the four cells blended, with a rough edge between.
static func _rockiness(tile: Vector2i, pixel: Vector2i) -> float:
	var across := smoothstep(0, SIZE - 1, pixel.x)
	var down := smoothstep(0, SIZE - 1, pixel.y)
	var top := lerpf(tile.x & 1, tile.x >> 1 & 1, across)
	var blend := lerpf(top, lerpf(tile.x >> 2 & 1, tile.x >> 3 & 1, across), down)
	var rough := _noise(tile.y, Vector2i(pixel.x >> 2, pixel.y >> 2), 3) - 1
	return blend + rough * 0.3 * blend * (1 - blend)


static func _earth(variant: int, pixel: Vector2i) -> Color:
	var inside := pixel - Vector2i(4, 7)
	if variant >= PLAIN_ROWS and Rect2i(0, 0, 8, 5).has_point(inside):
		var mark: String = ORNAMENTS[variant - PLAIN_ROWS][inside.y][inside.x]
		if ORNAMENT_PALETTE.has(mark):
			return ORNAMENT_PALETTE[mark]
	var speck := _noise(variant, Vector2i(pixel.x >> 1, pixel.y), 26)
	return EARTH.darkened(0.1) if speck < 2 else EARTH.lightened(0.07 if speck == 2 else 0.0)


static func _noise(variant: int, place: Vector2i, count: int) -> int:
	return hash(Vector3i(place.x, place.y, variant)) % count
