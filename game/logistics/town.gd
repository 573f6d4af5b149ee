class_name Town
extends Node2D
## Draws the map, and holds what stands on it.

const CELL := 52.0
const AREA := Rect2(0, 0, 1000, 720)  ## of the screen, left of the panel
const GRASS := Color("6dae62")
const KERB := Color("a8966f")
const ROAD := Color("e0d2ac")
const TREE := preload("res://logistics/art/tree.svg")
const HOUSES: Array[Texture2D] = [
	preload("res://logistics/art/cottage.svg"), preload("res://logistics/art/townhouse.svg")
]
const SITE := preload("res://logistics/site.tscn")

var _map: TownMap
var _sites: Dictionary[Vector2i, Node2D] = {}


static func centre_of(cell: Vector2i) -> Vector2:
	return (Vector2(cell) + Vector2(0.5, 0.5)) * CELL


static func cell_at(point: Vector2) -> Vector2i:
	return Vector2i((point / CELL).floor())


func _draw() -> void:
	if not _map:
		return
	draw_rect(transform.affine_inverse() * get_viewport_rect(), GRASS)
	var walls := _map.cells().filter(_is_wall)
	var roads := _map.cells().filter(func(cell: Vector2i) -> bool: return not _is_wall(cell))
	_draw_roads(roads, CELL * 0.8, KERB)
	_draw_roads(roads, CELL * 0.68, ROAD)
	for cell: Vector2i in walls:
		_draw_plot(cell)


func build(map: TownMap) -> void:
	_map = map
	var extent := Vector2(map.size) * CELL
	scale = Vector2.ONE * minf(AREA.size.x / extent.x, AREA.size.y / extent.y)
	position = AREA.get_center() - extent * scale / 2
	for cell in map.sites:
		_sites[cell] = SITE.instantiate()
		_sites[cell].position = centre_of(cell)
		add_child(_sites[cell])
		_sites[cell].present(map.site_name(cell), map.kind(cell) == TownMap.SOURCE)
	queue_redraw()


func add_courier(id: int) -> Courier:
	var courier := Courier.new()
	courier.id = id
	courier.position = -Vector2.ONE * 3 * CELL  # far enough for its first move to be a jump
	add_child(courier)
	return courier


func show_inventory(parcels: PackedInt32Array) -> void:
	for index in parcels.size():
		_sites[_map.sites[index]].show_parcels(parcels[index])


func mark_sites(cells: Array[Vector2i]) -> void:
	for cell in _sites:
		_sites[cell].set_marked(cell in cells)


func celebrate(cell: Vector2i) -> void:
	_sites[cell].celebrate()


func _is_wall(cell: Vector2i) -> bool:
	return _map.kind(cell) == TownMap.WALL


func _draw_roads(roads: Array, width: float, colour: Color) -> void:
	for cell: Vector2i in roads:
		draw_circle(centre_of(cell), width / 2, colour)
		for beside: Vector2i in [cell + Vector2i.RIGHT, cell + Vector2i.DOWN]:
			if not _is_wall(beside):
				draw_line(centre_of(cell), centre_of(beside), colour, width)


# Houses face a road, and woods fill the rest.
func _draw_plot(cell: Vector2i) -> void:
	var roll := posmod(hash(cell), 12)
	var plot := Rect2(Vector2(cell) * CELL, Vector2.ONE * CELL)
	var around := [cell + Vector2i.UP, cell + Vector2i.DOWN]
	if around.any(_map.sites.has):
		return  # room for the site's sign
	if roll < 8 and not _is_wall(cell + Vector2i.DOWN):
		draw_texture_rect(HOUSES[roll % HOUSES.size()], plot, false)
	elif roll % 4:
		var shade := Color.WHITE.darkened(roll % 3 * 0.07)
		draw_texture_rect(TREE, plot.grow(-roll * 0.7), false, shade)
