@tool
extends RefCounted
## A campaign's verdict and report, in the game or in the editor.

const WAIT_LIMIT_MSEC := 90_000

var given: Dictionary
var results := {}
var measurements := {}

var _tree: SceneTree
var _folder := OS.get_environment("CAMPAIGN_FOLDER")
var _pictures: Array[String] = []
var _failed := false


func _init(tree: SceneTree) -> void:
	_tree = tree
	given = JSON.parse_string(FileAccess.get_file_as_string(_folder.path_join("given.json")))


## The first failure is the one reported. The campaign goes on until the end of that frame.
func require(condition: bool, reason: String) -> void:
	if not condition and not _failed:
		_failed = true
		print("CAMPAIGN_FAIL ", reason)
		_tree.quit(1)


## Bounded by the clock and not by frames, which can pass thousands of times a second.
func until(condition: Callable, reason: String) -> void:
	var deadline := Time.get_ticks_msec() + WAIT_LIMIT_MSEC
	while not condition.call():
		require(Time.get_ticks_msec() < deadline, "timed out: " + reason)
		OS.delay_msec(1)
		await _tree.process_frame


func add_picture(title: String, image: Image) -> void:
	image.save_png(_folder.path_join(title + ".png"))
	_pictures.append(title)


func finish() -> void:
	if _failed:
		return
	var report := {"results": results, "measurements": measurements, "pictures": _pictures}
	var file := FileAccess.open(_folder.path_join("report.json"), FileAccess.WRITE)
	file.store_string(JSON.stringify(report, "", true, true))
	file.close()
	print("CAMPAIGN_PASS")
	_tree.quit()
