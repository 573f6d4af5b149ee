class_name Dispatcher
extends Node
## Paces the native post, and keeps the orders so that a reset can replay them.

signal job_completed(job_id: int, worker: int, tick: int, steps: int)

const TICKS_A_SECOND := 6.0
const REFUSALS := {
	1: "The map must be a rectangle with sides from 1 to 256.",
	2: "The map may hold only #, ., S and D.",
	3: "The map needs an S, a D, and at most 64 of them in all.",
	4: "There must be 1 to 256 workers, and a road for each.",
	5: "The seed must be from 0 to 4294967295.",
	8: "A job starts at a depot.",
	9: "A job ends at a shop.",
	10: "No road joins those two.",
	11: "No worker can reach that depot.",
	12: "The post is full. Clear the jobs.",
}


class Order:
	var source: Vector2i
	var destination: Vector2i
	var tick: int


var post: Node2D
var paused := false
## By job id.
var orders: Dictionary[int, Order] = {}

var _scheduled: Array[int] = []  # ids that a reset kept, with the next one last
var _owed_ticks := 0.0


static func explain(error: int) -> String:
	return REFUSALS.get(error, "The post refused with code %d." % error)


func _physics_process(delta: float) -> void:
	if post and not paused:
		_owed_ticks += delta * TICKS_A_SECOND
		if _owed_ticks >= 1:
			_owed_ticks -= 1
			step()


## Call it once. Returns the post's error code.
func configure(map: TownMap, settings: LogisticsSettings) -> int:
	post = Native.create(&"LogisticsPost")
	post.job_completed.connect(job_completed.emit)
	add_child(post)
	return post.configure(
		map.bytes(), map.size.x, map.size.y, settings.worker_count, settings.spread_seed
	)


## Returns the post's error code. The job's id is then the number of orders.
func submit(source: Vector2i, destination: Vector2i) -> int:
	var order := Order.new()
	order.source = source
	order.destination = destination
	order.tick = post.tick()
	var error := _enter(orders.size() + 1, order)
	if not error:
		orders[orders.size() + 1] = order
	return error


func step() -> void:
	post.step()
	_release()


## Goes back to tick 0. Each kept job comes in again at its own tick, so the run replays.
func reset(keep_jobs := true) -> void:
	post.reset()
	_owed_ticks = 0
	if not keep_jobs:
		orders.clear()
	_scheduled = orders.keys()
	_scheduled.sort_custom(_comes_later)
	_release()


func _comes_later(first: int, second: int) -> bool:
	return [orders[first].tick, first] > [orders[second].tick, second]


func _enter(job_id: int, order: Order) -> int:
	return post.submit_job(
		job_id, order.source.x, order.source.y, order.destination.x, order.destination.y
	)


func _release() -> void:
	while _scheduled and orders[_scheduled[-1]].tick == post.tick():
		var job_id: int = _scheduled.pop_back()
		_enter(job_id, orders[job_id])
