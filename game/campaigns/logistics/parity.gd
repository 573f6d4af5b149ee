extends "res://campaigns/campaign.gd"
## Plays the harness's scenarios on the library, and reports every tick for it to judge.


func run() -> void:
	results.plays = given.scenarios.map(_play)


func _play(scenario: Dictionary) -> Array:
	var post: Node2D = Native.create(&"LogisticsPost")
	var map := TownMap.new(scenario.map)
	var settings := PackedInt64Array(scenario.settings)
	var error: int = post.configure(map.bytes(), map.size.x, map.size.y, settings[0], settings[1])
	require(error == 0, "the map was refused")
	var signals := []
	post.job_completed.connect(func(...delivery: Array) -> void: signals.append(delivery))
	var ticks := []
	for tick in int(scenario.ticks):
		for job: Array in scenario.arrivals.get(str(tick), []):
			error = post.callv(&"submit_job", Array(PackedInt64Array(job)))
			require(error == 0, "a job was refused")
		post.step()
		var snapshot: PackedFloat32Array = post.worker_snapshot()
		ticks.append([sha256(snapshot.to_byte_array()), signals.duplicate(), post.inventory()])
		signals.clear()
	post.free()
	return ticks
