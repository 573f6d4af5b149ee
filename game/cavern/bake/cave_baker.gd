@tool
class_name CaveBaker
extends RefCounted
## Supervises the one child that bakes a request into an asset.
##
## Only [method poll] replaces the asset, by a rename, after checking what the child staged. So a
## bake that is cancelled, superseded or failed can't reach the asset, however late its child ends.

enum State { RUNNING, PUBLISHED, CANCELLED, SUPERSEDED, NO_LIBRARY, REJECTED, TIMED_OUT, FAILED }


## What each consumer of one request holds.
class Bake:
	signal ended

	var request_sha256: String
	var state := State.RUNNING
	var error := 0  ## The kernel's, when it rejects the request.

	func summary() -> String:
		var words: String = "Bake: " + State.find_key(state).to_lower().replace("_", " ")
		if state == State.NO_LIBRARY:
			return words + "; run uv run doit native"
		return "%s (%s)" % [words, CaveKernel.describe(error)] if error else words


static var _by_asset: Dictionary[String, WeakRef] = {}

var asset_path: String
var time_limit_msec := 300_000
## An exported game ignores --script, so the child is a scene that the menu opens.
var child_arguments := PackedStringArray(["--", "--lab=cavern-bake"])
var child_id := 0  ## The process, or 0.
var stem: String  ## Of the running bake's files.

var _bake: Bake
var _deadline_msec := 0


## The one baker of this asset, shared by all who bake into it.
static func of(path: String) -> CaveBaker:
	var baker: CaveBaker = _by_asset[path].get_ref() if _by_asset.has(path) else null
	if baker == null:
		baker = CaveBaker.new()
		baker.asset_path = path
		_by_asset[path] = weakref(baker)
	return baker


## Joins the running bake if it is of this request, and otherwise supersedes it.
func submit(request: BakeRequest) -> Bake:
	var digest := request.sha256()
	if _bake and _bake.request_sha256 == digest:
		return _bake
	_end(State.SUPERSEDED)
	var bake := Bake.new()
	bake.request_sha256 = digest
	_bake = bake
	if not Native.is_loaded():
		_end(State.NO_LIBRARY)
	elif not _start_child(request):
		_end(State.FAILED)
	return bake


## Settles the running bake if its child has ended or overrun. Never waits for it.
func poll() -> void:
	if _bake == null:
		return
	if OS.is_process_running(child_id):
		if Time.get_ticks_msec() > _deadline_msec:
			_end(State.TIMED_OUT)
		return
	var code := OS.get_process_exit_code(child_id)
	child_id = 0
	if code == OK:
		_end(State.PUBLISHED if _publish() else State.FAILED)
	elif code - BakeChild.REJECTED in CaveKernel.Refusal.values():
		_bake.error = code - BakeChild.REJECTED
		_end(State.REJECTED)
	else:
		_end(State.NO_LIBRARY if code == BakeChild.NO_LIBRARY else State.FAILED)


func cancel() -> void:
	_end(State.CANCELLED)


func _start_child(request: BakeRequest) -> bool:
	# Beside the asset, so that the rename stays on one disk. The dot hides it from the editor.
	var unique := ".bake_%d_%d" % [OS.get_process_id(), Time.get_ticks_usec()]
	stem = asset_path.get_base_dir().path_join(unique)
	if ResourceSaver.save(request, BakeChild.request_file(stem)) != OK:
		return false
	var arguments := PackedStringArray(["--headless"])
	if OS.has_feature("editor"):
		arguments.append_array(["--path", ProjectSettings.globalize_path("res://")])
	arguments += child_arguments + PackedStringArray([stem, _bake.request_sha256])
	child_id = maxi(0, OS.create_process(OS.get_executable_path(), arguments))
	_deadline_msec = Time.get_ticks_msec() + time_limit_msec
	return child_id != 0


func _publish() -> bool:
	var staged := BakeChild.staged_file(stem)
	var checksum := BakeChild.checksum_file(stem)
	if not FileAccess.file_exists(checksum):
		return false
	if FileAccess.get_file_as_string(checksum) != FileAccess.get_sha256(staged):
		return false
	var asset := BakedCave.read(staged)
	if asset == null or not asset.came_from(_bake.request_sha256):
		return false
	return DirAccess.rename_absolute(staged, asset_path) == OK


func _end(state: State) -> void:
	if _bake == null:
		return
	if child_id:
		OS.kill(child_id)
		child_id = 0
	for path: String in [
		BakeChild.request_file(stem), BakeChild.staged_file(stem), BakeChild.checksum_file(stem)
	]:
		if FileAccess.file_exists(path):
			DirAccess.remove_absolute(path)
	var bake := _bake
	_bake = null
	bake.state = state
	bake.ended.emit()
