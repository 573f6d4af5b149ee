extends Node2D
## A depot or a shop, with its sign and its count of parcels.

const DEPOT := preload("res://logistics/art/depot.svg")

var _title: String
var _counted: String
var _marked := false


func _draw() -> void:
	if _marked:
		draw_circle(Vector2(0, -6), 40, Color(1, 0.9, 0.4, 0.55))
		draw_circle(Vector2(0, -6), 40, Color.WHITE, false, 2.5, true)


func present(title: String, is_source: bool) -> void:
	_title = title
	_counted = "waiting" if is_source else "received"
	if is_source:
		$Building.texture = DEPOT


func show_parcels(count: int) -> void:
	$Sign.text = "%s\n%d %s" % [_title, count, _counted]


func set_marked(marked: bool) -> void:
	if marked != _marked:
		_marked = marked
		queue_redraw()


func celebrate() -> void:
	$Confetti.restart()
