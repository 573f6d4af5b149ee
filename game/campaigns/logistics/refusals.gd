extends "res://campaigns/campaign.gd"
## Each bad argument to LogisticsPost gets its code and changes nothing.

const MAP := "S.D#SD"  # one worker, and a source and a destination that it can't reach
const MAX_JOBS := 65_536

var _post: Node2D = Native.create(&"LogisticsPost")
var _codes := {}


func run() -> void:
	root.add_child(_post)
	for method: StringName in [&"step", &"reset", &"worker_snapshot", &"inventory"]:
		_expect(15, method, [])
	_expect(15, &"job", [1])
	_expect(15, &"submit_job", [1, 0, 0, 2, 0])
	_post.configure(MAP.to_ascii_buffer(), 6, 1, 1, 1)
	_post.submit_job(7, 0, 0, 2, 0)
	_post.step()
	_refuse_maps()
	_refuse_jobs()
	_reset_from_a_handler()
	for job_id in MAX_JOBS:
		require(_post.submit_job(job_id + 1, 0, 0, 2, 0) == 0, "a job within capacity was refused")
	_expect(12, &"submit_job", [1 << 24, 0, 0, 2, 0])
	results.codes = _codes.keys()


func _refuse_maps() -> void:
	var cells := MAP.to_ascii_buffer()
	_expect(1, &"configure", [cells, 7, 1, 1, 1])
	_expect(1, &"configure", [cells, -6, -1, 1, 1])
	_expect(1, &"configure", [("SD" + ".".repeat(255)).to_ascii_buffer(), 257, 1, 1, 1])
	_expect(2, &"configure", ["S.Dx".to_ascii_buffer(), 4, 1, 1, 1])
	for row: String in ["S..", "..D", ".S" + "D".repeat(64)]:
		_expect(3, &"configure", [row.to_ascii_buffer(), row.length(), 1, 1, 1])
	for count: int in [0, 2]:
		_expect(4, &"configure", [cells, 6, 1, count, 1])
	for bad_seed: int in [-1, 1 << 32]:
		_expect(5, &"configure", [cells, 6, 1, 1, bad_seed])


func _refuse_jobs() -> void:
	for job_id: int in [0, (1 << 24) + 1]:
		_expect(6, &"submit_job", [job_id, 0, 0, 2, 0])
	_expect(7, &"submit_job", [7, 0, 0, 2, 0])
	for x: int in [-1, 1, 2, 6]:
		_expect(8, &"submit_job", [8, x, 0, 2, 0])
	_expect(9, &"submit_job", [8, 0, 0, 0, 0])
	_expect(9, &"submit_job", [8, 0, 0, 2, 1])
	_expect(10, &"submit_job", [8, 0, 0, 5, 0])
	_expect(11, &"submit_job", [8, 4, 0, 5, 0])
	_expect(13, &"job", [8])


func _reset_from_a_handler() -> void:
	var configure := Callable(_post, &"configure").bind(MAP.to_ascii_buffer(), 6, 1, 1, 1)
	_post.job_completed.connect(configure.unbind(4))
	for _tick in 5:
		_post.step()
	require(_post.tick() == 0, "a handler could not configure the post")


func _expect(code: int, method: StringName, arguments: Array) -> void:
	var before := _state()
	_post.callv(method, arguments)
	var error: int = _post.last_error()
	require(error == code, "%s gave error %d, not %d" % [method, error, code])
	require(_state() == before, "a refusal changed state")
	_codes[code] = true


func _state() -> Array:
	return [_post.tick(), _post.worker_snapshot(), _post.inventory(), _post.job(7)]
