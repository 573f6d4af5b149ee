@tool
extends EditorPlugin
## In the real editor: the bake's checks, and then reloads of the library with a generation and a
## bake in flight. Each reload takes a library with another build id, so it is seen to happen.

const Record := preload("res://campaigns/record.gd")
const BakeChecks := preload("res://campaigns/cavern/bake_checks.gd")
const SlowChild := preload("res://campaigns/cavern/slow_child.gd")
const DESIGNER := "res://cavern/bake/designer.tscn"
const EXTENSION := "res://bin/kernels.gdextension"
const HOLD_AT := 20

var _record: Record
var _designer: BakeDesigner


func _ready() -> void:
	_record = Record.new(get_tree())
	var files := EditorInterface.get_resource_filesystem()
	await files.sources_changed
	await _record.until(func() -> bool: return not files.is_scanning(), "the editor's scan")
	var checks := BakeChecks.new(_record, "res://cavern/bake")
	await checks.run()

	EditorInterface.open_scene_from_path(DESIGNER)
	_designer = EditorInterface.get_edited_scene_root()
	await _await_badge("FRESH")
	var marker := Marker2D.new()
	_designer.add_child(marker)
	marker.owner = _designer
	EditorInterface.mark_scene_as_unsaved()
	for library: String in _record.given.libraries:
		await _reload_in_flight(library)
		_record.require(
			marker.owner == EditorInterface.get_edited_scene_root(), "unsaved work was lost"
		)
	_record.results.reloads = _record.given.libraries.size()
	_record.finish()


func _reload_in_flight(library: String) -> void:
	var generator := _designer.kernel.generator
	var settings := _designer.settings
	settings.cave_seed += 1
	var unsaved_seed := settings.cave_seed
	_designer.take_generated_mask()
	await _await_badge("STALE")
	var asset_before := FileAccess.get_sha256(_designer.baker.asset_path)
	await _start_held_work(generator)

	var owners := Native.live_owners()
	_reload(library)
	_record.require(Native.live_owners() == owners, "the reload did not rebuild each owner")
	_record.require(generator.is_idle() and generator.poll() == 0, "a request outlived its library")
	_record.require(_designer.settings.cave_seed == unsaved_seed, "unsaved work was lost")
	var asset_after := FileAccess.get_sha256(_designer.baker.asset_path)
	_record.require(asset_after == asset_before, "the reload changed the asset")

	var request_id: int = generator.callv(&"submit", settings.arguments())
	await _record.until(func() -> bool: return generator.poll() != 0, "a cave after the reload")
	var expected: PackedByteArray = CaveOracle.generate.callv(settings.arguments()).bytes
	_record.require(
		generator.published_cells(request_id) == expected, "the reloaded kernel is wrong"
	)

	SlowChild.release(_designer.baker)
	await _await_badge("FRESH")
	var baked := BakedCave.read(_designer.baker.asset_path).grid.cells
	_record.require(baked == BakeChecks.oracle_cells(_designer.request), "the baked cave is wrong")


## The child waits with its cave staged, and the worker waits inside the kernel's code.
func _start_held_work(generator: Node) -> void:
	SlowChild.use(_designer.baker, "hold")
	_designer.start_bake()
	await _record.until(SlowChild.is_holding.bind(_designer.baker), "the child to stage its cave")
	generator.debug_hold(HOLD_AT)
	for _request in 2:  # one active, and one pending
		generator.callv(&"submit", _designer.settings.arguments())
		await _record.until(
			func() -> bool: return generator.debug_progress() == HOLD_AT, "the hold"
		)


func _reload(library: String) -> void:
	var build_before := Native.build_id()
	DirAccess.rename_absolute(library, "res://bin".path_join(library.get_file()))
	var status := GDExtensionManager.reload_extension(EXTENSION)
	_record.require(status == GDExtensionManager.LOAD_STATUS_OK, "the library did not reload")
	_record.require(Native.build_id() != build_before, "the old library is still loaded")


func _await_badge(freshness: String) -> void:
	await _record.until(func() -> bool: return _designer.badge.begins_with(freshness), freshness)
