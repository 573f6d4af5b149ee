extends "res://campaigns/campaign.gd"
## Plays the real scene with clicks and keys.

const RouteOracle := preload("res://campaigns/logistics/route_oracle.gd")
const SCENE := "res://logistics/logistics.tscn"
const MOST_TICKS := 400

var _game: Logistics
var _post: Node2D
var _signals: Array[Array] = []  # job id, worker, tick and steps


func run() -> void:
	await open(Labs.MENU)
	await press("Play Logistics Post")
	await frames(2)
	_game = current_scene
	_post = _game.dispatcher.post
	_post.job_completed.connect(func(...delivery: Array) -> void: _signals.append(delivery))
	await _check_pacing()
	await press("Reset")
	var starts := _cells()
	await _queue_jobs()
	await _inspect()
	await _deliver()
	_check_routes(starts)
	await _replay(starts)
	_reopen_with_saved_settings()
	tap(KEY_ESCAPE)
	await scene_changed
	require(Native.live_owners() + Native.live_bytes() == 0, "the scene left its post behind")


func _check_pacing() -> void:
	var snapshots: int = _post.debug_snapshots()
	await frames(60)
	require(_post.tick() in [5, 6], "a second took %d ticks" % _post.tick())
	snapshots = _post.debug_snapshots() - snapshots
	require(snapshots == 60, "60 frames took %d snapshots" % snapshots)
	await press("Pause")
	var tick: int = _post.tick()
	await frames(30)
	require(_post.tick() == tick, "a paused post moved")
	await press("Step")
	tap(KEY_S)
	await frames(30)
	require(_post.tick() == tick + 2, "a step is not one tick")


func _queue_jobs() -> void:
	var sources := _sites(TownMap.SOURCE)
	var destinations := _sites(TownMap.DESTINATION)
	for cell: Vector2i in [destinations[0], sources[0], Vector2i.ZERO, destinations[0]]:
		await _click_cell(cell)
	require(_game.dispatcher.orders.is_empty(), "a job was queued without a source")
	for number in 8:  # more jobs than workers, and at several ticks
		await _click_cell(sources[number % 2])
		await _click_cell(destinations[(number >> 1) % 2])
		tap(KEY_S)
	require(_game.dispatcher.orders.size() == 8, "the clicks did not queue their jobs")


func _inspect() -> void:
	await frames(30)
	var worker := _game.workers[0]
	for _click in _game.workers:  # others may stand on the same cell
		if _game.inspected != worker:
			await click(worker.global_position)
	await frames(1)
	var line: String = _game.get_node(^"%Inspection").text
	var job_id := int(_post.worker_snapshot()[4])
	require(line.begins_with("Worker 0") and "Job %d " % job_id in line, "no worker was inspected")
	results.inspection = line


func _deliver() -> void:
	tap(KEY_SPACE)
	var jobs := _game.dispatcher.orders.size()
	while _game.delivered < jobs and _post.tick() < MOST_TICKS:
		await frames(24)
		await picture("play%03d" % _post.tick())
	await frames(120)
	var ids := _signals.map(func(delivery: Array) -> int: return delivery[0])
	ids.sort()
	require(ids == range(1, jobs + 1), "the signals were for jobs %s" % [ids])
	require(_game.delivered == jobs, "the scene counted %d deliveries" % _game.delivered)
	for worker in _game.workers:
		require(Town.cell_at(worker.position) == worker.cell, "a worker is drawn on another cell")
	results.deliveries = _signals.duplicate()


func _check_routes(starts: Array) -> void:
	var places := starts.duplicate()
	for delivery in _signals:
		var order := _game.dispatcher.orders[delivery[0]]
		var shortest := RouteOracle.steps(_game.layout, places[delivery[1]], order.source)
		shortest += RouteOracle.steps(_game.layout, order.source, order.destination)
		require(delivery[3] == shortest, "a route is not the shortest")
		places[delivery[1]] = order.destination


func _replay(starts: Array) -> void:
	var first := _signals.duplicate()
	_signals.clear()
	tap(KEY_R)
	require(_post.tick() == 0 and _cells() == starts, "the reset gave another spread")
	while _post.tick() < MOST_TICKS:
		tap(KEY_S)
	require(_signals == first, "the replay differs from the run")
	await press("Clear jobs")
	require(_post.job(1).is_empty() and _game.dispatcher.orders.is_empty(), "a job was not cleared")


func _reopen_with_saved_settings() -> void:
	var settings := LogisticsSettings.new()
	settings.worker_count = 9
	settings.spread_seed = _game.settings.spread_seed + 1
	ResourceSaver.save(settings, "user://settings.tres")
	var first_cell: Vector2i = _cells()[0]
	_game = load(SCENE).instantiate()
	_game.settings = load("user://settings.tres")
	unload_current_scene()
	root.add_child(_game)
	current_scene = _game
	_post = _game.dispatcher.post
	require(_cells().size() == 9 and _cells()[0] != first_cell, "the saved settings were not read")


func _cells() -> Array:
	var snapshot: PackedFloat32Array = _post.worker_snapshot()
	var cells := []
	for at in range(0, snapshot.size(), 5):
		cells.append(Vector2i(int(snapshot[at + 1]), int(snapshot[at + 2])))
	return cells


func _sites(kind: String) -> Array:
	return _game.map.sites.filter(func(cell: Vector2i) -> bool: return _game.map.kind(cell) == kind)


func _click_cell(cell: Vector2i) -> void:
	await click(_game.town.to_global(Town.centre_of(cell)))
