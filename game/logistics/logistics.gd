class_name Logistics
extends Node2D
## Logistics Post: turns clicks into jobs, and shows one snapshot of the post each frame.

const NO_SITE := Vector2i(-1, -1)
const SNAPSHOT_FLOATS := 5
const INVITATION := "Click a depot, and then a shop, to queue a delivery."

## # is a wall, . a road, S a source and D a destination.
@export_multiline var layout: String
@export var settings: LogisticsSettings

var map: TownMap
var workers: Array[Courier] = []
var inspected: Courier
var chosen_source := NO_SITE
var delivered := 0

@onready var dispatcher: Dispatcher = $Dispatcher
@onready var town: Town = $Town


func _ready() -> void:
	if not Native.require(self):
		return
	map = TownMap.new(layout)
	if _refused(dispatcher.configure(map, settings)):
		set_process(false)
		set_process_unhandled_input(false)
		%Pacing.hide()
		return
	town.build(map)
	for id in settings.worker_count:
		workers.append(town.add_courier(id))
	%Message.text = INVITATION


func _process(_delta: float) -> void:
	var snapshot: PackedFloat32Array = dispatcher.post.worker_snapshot()
	for worker in workers:
		var at := worker.id * SNAPSHOT_FLOATS
		worker.follow(snapshot.slice(at, at + SNAPSHOT_FLOATS))
		worker.selected = worker == inspected
	town.show_inventory(dispatcher.post.inventory())
	town.mark_sites(_marked_sites())
	%Score.text = "%d of %d delivered" % [delivered, dispatcher.orders.size()]
	%Clock.text = "Tick %d%s" % [dispatcher.post.tick(), ", paused" if dispatcher.paused else ""]
	%Inspection.text = _inspection()


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.pressed and event.button_index == MOUSE_BUTTON_LEFT:
		_click(town.make_input_local(event).position)


func set_paused(paused: bool) -> void:
	dispatcher.paused = paused


## Pauses too, so that the tick can be seen.
func step() -> void:
	%Pause.button_pressed = true
	dispatcher.step()


func reset(keep_jobs := true) -> void:
	dispatcher.reset(keep_jobs)
	delivered = 0
	chosen_source = NO_SITE
	%Log.text = ""
	%Message.text = "The same jobs play again." if dispatcher.orders else INVITATION


func clear_jobs() -> void:
	reset(false)


func announce(job_id: int, worker: int, tick: int, steps: int) -> void:
	delivered += 1
	town.celebrate(dispatcher.orders[job_id].destination)
	var line := "Tick %d: job %d by worker %d, %d steps" % [tick, job_id, worker, steps]
	%Log.text = "\n".join((line + "\n" + %Log.text).split("\n").slice(0, %Log.max_lines_visible))


func _click(point: Vector2) -> void:
	var cell := Town.cell_at(point)
	var source := chosen_source
	chosen_source = NO_SITE
	%Message.text = INVITATION
	if map.kind(cell) == TownMap.SOURCE:
		chosen_source = cell
		%Message.text = "From %s. Now click a shop." % map.site_name(cell)
	elif map.kind(cell) == TownMap.DESTINATION and source != NO_SITE:
		if not _refused(dispatcher.submit(source, cell)):
			%Message.text = _describe(dispatcher.orders.size()) + " is queued."
	else:
		# Workers often share a cell, so each click takes the next one there.
		var here := workers.filter(func(worker: Courier) -> bool: return worker.covers(point))
		inspected = here[(here.find(inspected) + 1) % here.size()] if here else null


func _refused(error: int) -> bool:
	if error:
		%Message.text = Dispatcher.explain(error)
	return error != 0


func _describe(job_id: int) -> String:
	var order := dispatcher.orders[job_id]
	var ends := [map.site_name(order.source), map.site_name(order.destination)]
	return "Job %d (%s to %s)" % ([job_id] + ends)


func _inspection() -> String:
	if not inspected:
		return "Click a worker to inspect it."
	var lines := ["Worker %d is %s at %s" % [inspected.id, inspected.activity(), inspected.cell]]
	if inspected.job_id:
		var job: PackedInt32Array = dispatcher.post.job(inspected.job_id)
		var stage: String = ["Pending", "Claimed", "Picked up", "Delivered"][job[0]]
		lines += [_describe(inspected.job_id), "%s, %d steps so far" % [stage, job[2]]]
	return "\n".join(lines)


func _marked_sites() -> Array[Vector2i]:
	if chosen_source != NO_SITE:
		return [chosen_source]
	if inspected and inspected.job_id:
		var order := dispatcher.orders[inspected.job_id]
		return [order.destination if inspected.state == Courier.State.CARRYING else order.source]
	return []
