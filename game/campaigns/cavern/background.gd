extends "res://campaigns/campaign.gd"
## The worker thread: equal bytes, cancellation, supersession, failures and teardown.

const GENERATIONS := 40
const CANCELLATIONS := 120
const BURST := 50
const HOLD_AT := 20  ## A checkpoint in the middle of the fill.

var _generator: Node
var _events := []  # [request id, error] for each signal


func run() -> void:
	_replace_generator()
	await _check_generations()
	await _check_cancellations()
	await _check_burst()
	await _check_failed_computation()
	await _check_teardowns()
	await _check_failed_workspace()
	await _start_held(0)  # left running, for the engine's shutdown to drain


func _check_generations() -> void:
	var digests := ""
	for number in GENERATIONS:
		digests += sha256(await _generate(number))
	results.generations = digests.sha256_text()


func _check_cancellations() -> void:
	var waits: Array[int] = []
	for number in CANCELLATIONS:
		match number % 3:
			0:
				_submit(number)  # at any stage
			1:
				await _start_held(number)
			2:
				_submit(number)
				await _idle()  # finished, and not yet polled
		var started := Time.get_ticks_usec()
		_generator.cancel()
		waits.append(Time.get_ticks_usec() - started)
		_generator.debug_hold(0)
		await _idle()
		require(_generator.poll() == 0, "a cancelled request was published")
	measurements.longest_cancel_call_us = waits.max()
	await _start_held(1)
	_generator.cancel()
	await _idle()  # while it is still held, so only the cancellation can have stopped it
	_generator.debug_hold(0)


func _check_burst() -> void:
	var first := await _start_held(0)
	for number in BURST:
		_submit(number)
	_generator.debug_hold(0)
	await _idle()
	_events.clear()
	_generator.poll()
	_generator.poll()
	require(_events == [[first + BURST, 0]], "a burst did not publish its newest request alone")
	require(_generator.published_cells(first + BURST) == _directly(BURST - 1), "wrong cells came")
	require(_generator.published_cells(first).is_empty(), "a displaced request gave cells")


func _check_failed_computation() -> void:
	var good := await _generate(1)
	var good_id: int = _events[-1][0]
	_generator.debug_inject_failure(CaveKernel.Refusal.VALIDATION)
	var request_id := _submit(2)
	await _idle()
	_generator.poll()
	require(_events[-1] == [request_id, CaveKernel.Refusal.VALIDATION], "no failure was signalled")
	require(_generator.published_cells(good_id) == good, "a failure lost the last valid cave")
	require(_generator.submit(1, 7, 8, 45, 1, 1) == 0, "wrong settings took a request id")
	await _generate(3)


func _check_teardowns() -> void:
	await _start_held(4)
	measurements.bytes_with_both_workspaces = Native.live_bytes()
	_replace_generator()  # in the middle of a computation
	_submit(5)
	await _idle()
	_replace_generator()  # with a record that nobody took
	_replace_generator()  # before it has a worker
	require(_generator.poll() == 0 and _events.is_empty(), "a retired request surfaced")
	await _generate(6)


func _check_failed_workspace() -> void:
	_replace_generator()
	_generator.debug_inject_failure(CaveKernel.Refusal.WORKSPACE)
	for number in 2:
		var refused: bool = _submit(number) == 0
		require(refused and _generator.last_error() == CaveKernel.Refusal.WORKSPACE, "it took work")
	_replace_generator()
	await _generate(7)


func _replace_generator() -> void:
	if _generator:
		_generator.free()
	require(Native.live_owners() == 0 and Native.live_bytes() == 0, "a freed generator leaked")
	_events.clear()
	_generator = Native.create(&"CavernGenerator")
	root.add_child(_generator)
	_generator.generation_completed.connect(_on_signal.bind(0))
	_generator.generation_failed.connect(_on_signal)


func _on_signal(request_id: int, error: int) -> void:
	_events.append([request_id, error])


func _arguments(number: int) -> Array:
	return [(int(given.seed) + number) & 0xFFFFFFFF, 96 + number, 64, 47, number % 6, 24]


func _submit(number: int) -> int:
	return _generator.callv(&"submit", _arguments(number))


func _directly(number: int) -> PackedByteArray:
	return _generator.callv(&"generate", _arguments(number))


func _generate(number: int) -> PackedByteArray:
	var request_id := _submit(number)
	await until(func() -> bool: return _generator.poll() != 0, "a request")
	require(_events[-1] == [request_id, 0], "the completion was not signalled")
	var cells: PackedByteArray = _generator.published_cells(request_id)
	require(cells == _directly(number), "the worker's cave differs from the direct call's")
	return cells


func _start_held(number: int) -> int:
	_generator.debug_hold(HOLD_AT)
	var request_id := _submit(number)
	await until(func() -> bool: return _generator.debug_progress() == HOLD_AT, "the checkpoint")
	return request_id


func _idle() -> void:
	await until(_generator.is_idle, "the worker to stop")
