@tool
extends RefCounted
## Every way that a bake can end. They run in the game and in the editor.

const Record := preload("res://campaigns/record.gd")
const SlowChild := preload("res://campaigns/cavern/slow_child.gd")
const State := CaveBaker.State
const Freshness := BakedCave.Freshness
const LIBRARY_LIST := "res://.godot/extension_list.cfg"

var _record: Record
var _path: String
var _baker: CaveBaker
var _valid_asset: String  # the digest of the file


func _init(record: Record, folder: String) -> void:
	_record = record
	_path = folder.path_join("checked_bake.tres")
	_baker = CaveBaker.of(_path)


func run() -> void:
	_require_freshness(request(1), Freshness.MISSING)
	var first := await _publish(request(1))
	_record.require(await _publish(request(1)) == first, "the same request gave another cave")
	_require_freshness(request(2), Freshness.STALE)
	await _check_cancel_and_supersession()
	await _check_failures()
	await _check_two_consumers()
	_check_edited_assets()
	var folder := DirAccess.open(_path.get_base_dir())
	folder.include_hidden = true
	_record.require(".bake_" not in " ".join(folder.get_files()), "a bake left files behind")
	_record.results.baked = first


static func request(cave_seed: int) -> BakeRequest:
	var noise := CaveOracle.generate(cave_seed, 48, 32, 46, 0, 1).bytes
	return BakeRequest.of(CaveGrid.of(noise, 48, 32), CaveSettings.new())


static func oracle_cells(wanted: BakeRequest) -> PackedByteArray:
	var mask := wanted.mask
	var steps := wanted.smoothing_steps
	var minimum := wanted.minimum_region_size
	return CaveOracle.process_mask(mask.cells, mask.width, mask.height, steps, minimum).bytes


func _check_cancel_and_supersession() -> void:
	var cancelled := await _start_held(request(2))
	_baker.cancel()
	_require_kept(cancelled, State.CANCELLED)
	var superseded := await _start_held(request(2))
	_baker.submit(request(3))
	_require_kept(superseded, State.SUPERSEDED)
	await _publish(request(3))


func _check_failures() -> void:
	for fault: String in ["crash", "truncate"]:
		SlowChild.use(_baker, fault)
		_require_kept(await _settled(request(4)), State.FAILED)

	var limit := _baker.time_limit_msec
	_baker.time_limit_msec = 0
	SlowChild.use(_baker, "hold")
	_require_kept(await _settled(request(4)), State.TIMED_OUT)
	_baker.time_limit_msec = limit
	SlowChild.use_real_child(_baker)

	var invalid := request(4)
	invalid.mask.cells[100] = 7
	var rejected := await _settled(invalid)
	_require_kept(rejected, State.REJECTED)
	_record.require(rejected.error == CaveKernel.Refusal.MASK_CELL, "the kernel's error was lost")

	DirAccess.rename_absolute(LIBRARY_LIST, LIBRARY_LIST + ".off")
	_require_kept(await _settled(request(4)), State.NO_LIBRARY)
	DirAccess.rename_absolute(LIBRARY_LIST + ".off", LIBRARY_LIST)


func _check_two_consumers() -> void:
	var bake := _baker.submit(request(5))
	var child := _baker.child_id
	var joined := CaveBaker.of(_path).submit(request(5))
	_record.require(joined == bake and _baker.child_id == child, "one request had two children")
	await _publish(request(5))


func _check_edited_assets() -> void:
	var asset := BakedCave.read(_path)
	asset.kernel_digest += 1
	ResourceSaver.save(asset, _path)
	_require_freshness(request(5), Freshness.STALE)
	asset.grid.cells[0] = CaveGrid.FLOOR
	ResourceSaver.save(asset, _path)
	_require_freshness(request(5), Freshness.DAMAGED)


## The child has staged a valid cave, and has not ended.
func _start_held(wanted: BakeRequest) -> CaveBaker.Bake:
	SlowChild.use(_baker, "hold")
	var bake := _baker.submit(wanted)
	SlowChild.use_real_child(_baker)
	await _record.until(SlowChild.is_holding.bind(_baker), "the child to stage its cave")
	_baker.poll()
	return bake


func _settled(wanted: BakeRequest) -> CaveBaker.Bake:
	var bake := _baker.submit(wanted)
	await _record.until(_has_ended.bind(bake), "a bake")
	return bake


func _has_ended(bake: CaveBaker.Bake) -> bool:
	_baker.poll()
	return bake.state != State.RUNNING


func _publish(wanted: BakeRequest) -> String:
	var bake := await _settled(wanted)
	_record.require(bake.state == State.PUBLISHED, "expected a published bake: " + bake.summary())
	_require_freshness(wanted, Freshness.FRESH)
	var grid := BakedCave.read(_path).grid
	_record.require(grid.cells == oracle_cells(wanted), "the baked cave differs from the oracle")
	_valid_asset = FileAccess.get_sha256(_path)
	return grid.sha256()


func _require_kept(bake: CaveBaker.Bake, state: State) -> void:
	_record.require(FileAccess.get_sha256(_path) == _valid_asset, "the last valid asset was lost")
	_record.require(
		bake.state == state, "expected %s; got %s" % [State.find_key(state), bake.summary()]
	)


func _require_freshness(wanted: BakeRequest, expected: Freshness) -> void:
	var found := BakedCave.freshness(_path, wanted)
	_record.require(found == expected, "the asset is not " + Freshness.find_key(expected))
