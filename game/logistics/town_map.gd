class_name TownMap
extends RefCounted
## A map written as text, one character a cell.

const WALL := "#"
const SOURCE := "S"
const DESTINATION := "D"

var rows: PackedStringArray
var size: Vector2i
## The sources and destinations in scan order, as the post's inventory has them.
var sites: Array[Vector2i] = []


func _init(text: String) -> void:
	rows = text.replace("\r", "").split("\n", false)
	size = Vector2i(rows[0].length() if rows else 0, rows.size())
	for cell in cells():
		if kind(cell) in [SOURCE, DESTINATION]:
			sites.append(cell)


## Outside the map there is only wall.
func kind(cell: Vector2i) -> String:
	var inside := Rect2i(Vector2i.ZERO, size).has_point(cell) and cell.x < rows[cell.y].length()
	return rows[cell.y][cell.x] if inside else WALL


func cells() -> Array[Vector2i]:
	var all: Array[Vector2i] = []
	for y in size.y:
		for x in size.x:
			all.append(Vector2i(x, y))
	return all


## Empty if the rows differ in length, which the post refuses.
func bytes() -> PackedByteArray:
	var is_even := Array(rows).all(func(row: String) -> bool: return row.length() == size.x)
	return "".join(rows).to_utf8_buffer() if is_even else PackedByteArray()


## Such as "Depot A" or "Shop B".
func site_name(site: Vector2i) -> String:
	var alike := sites.filter(func(other: Vector2i) -> bool: return kind(other) == kind(site))
	var letter := char(ord("A") + alike.find(site))
	return ("Depot " if kind(site) == SOURCE else "Shop ") + letter
