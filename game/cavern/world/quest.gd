class_name CaveQuest
extends Node2D
## The rules: the first placeable candidate hosts the exit, and the next three host markers.
## Collecting the markers opens the exit, and reaching it then completes the expedition.

signal changed

const MAX_MARKERS := 3
const MARKER := preload("res://cavern/world/marker.tscn")
const EXIT := preload("res://cavern/world/exit.tscn")

var exit: CaveExit  ## Null when no candidate is placeable.
var markers: Array[CaveMarker] = []  ## Those not yet collected.
var marker_count := 0
var completed := false
var seconds := 0.0


func _physics_process(delta: float) -> void:
	if exit == null or completed:
		return
	seconds += delta
	if exit.open and exit.has_overlapping_bodies():
		completed = true
		changed.emit()


func start(places: PackedVector2Array) -> void:
	for child in get_children():
		remove_child(child)
		child.queue_free()
	exit = null if places.is_empty() else _place(EXIT, places[0])
	markers.clear()
	for place in places.slice(1, 1 + MAX_MARKERS):
		var marker: CaveMarker = _place(MARKER, place)
		marker.collected.connect(_on_collected.bind(marker))
		markers.append(marker)
	marker_count = markers.size()
	completed = false
	seconds = 0.0
	_update_exit()


func _place(scene: PackedScene, place: Vector2) -> Area2D:
	var thing: Area2D = scene.instantiate()
	thing.position = place
	add_child(thing)
	return thing


func _on_collected(marker: CaveMarker) -> void:
	markers.erase(marker)
	_update_exit()


func _update_exit() -> void:
	if exit:
		exit.open = markers.is_empty()
	changed.emit()
