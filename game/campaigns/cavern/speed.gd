extends "res://campaigns/campaign.gd"
## One arm of a speed claim. Each reports its cave's digest, so a claim stands only on equal bytes.

const REPEATS := 31

var _generator: Node = Native.create(&"CavernGenerator")
var _settings := CaveSettings.new()
var _cells: PackedByteArray


func run() -> void:
	root.add_child(_generator)
	_settings.width = given.size
	_settings.height = given.size
	var arms := {"gdscript": _time_oracle, "native": _time_kernel, "background": _time_blocking}
	var times: Array[int] = []
	for _repeat in 1 if given.arm == "gdscript" else REPEATS:
		times.append(arms[given.arm].call())
	times.sort()
	require(_cells.size() == _settings.width * _settings.height, "no cave was made")
	measurements.seconds = maxi(1, times[times.size() >> 1]) / 1e6
	measurements.longest_seconds = times[-1] / 1e6
	results.cave = sha256(_cells)


func _time_oracle() -> int:
	var started := Time.get_ticks_usec()
	_cells = CaveOracle.generate.callv(_settings.arguments()).bytes
	return Time.get_ticks_usec() - started


func _time_kernel() -> int:
	var started := Time.get_ticks_usec()
	_cells = _generator.callv(&"generate", _settings.arguments())
	return Time.get_ticks_usec() - started


## What the game's thread spends in submit, and in the slowest of its polls, one a frame.
func _time_blocking() -> int:
	var arguments := _settings.arguments()
	var started := Time.get_ticks_usec()
	var request_id: int = _generator.callv(&"submit", arguments)
	var in_submit := Time.get_ticks_usec() - started
	var in_poll := 0
	var polled := 0
	while polled != request_id:
		OS.delay_usec(16_667)
		started = Time.get_ticks_usec()
		polled = _generator.poll()
		in_poll = maxi(in_poll, Time.get_ticks_usec() - started)
	_cells = _generator.published_cells(request_id)
	return in_submit + in_poll
