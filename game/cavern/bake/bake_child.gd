@tool
class_name BakeChild
extends Node
## One bake, in a process of its own. [CaveBaker] starts it, and publishes what it stages.

# Exit codes. The kernel's own errors are added to REJECTED.
const NO_LIBRARY := 20
const WRONG_REQUEST := 21
const NOT_WRITTEN := 22
const REJECTED := 100


func _ready() -> void:
	if not Engine.is_editor_hint():
		get_tree().quit(bake_from_arguments())


## The last two arguments are the stem of the bake's files, and the request's digest.
static func bake_from_arguments() -> int:
	if not Native.is_loaded():
		return NO_LIBRARY
	var arguments := OS.get_cmdline_user_args()
	var request := load(request_file(arguments[-2])) as BakeRequest
	if request == null or request.sha256() != arguments[-1]:
		return WRONG_REQUEST
	var kernel := CaveKernel.new()
	var grid := kernel.refine(request.mask, request.smoothing_steps, request.minimum_region_size)
	var error := kernel.last_error()
	kernel.free()
	return REJECTED + error if error else _stage(grid, request, arguments[-2])


static func request_file(stem: String) -> String:
	return stem + ".request.tres"


static func staged_file(stem: String) -> String:
	return stem + ".staged.tres"


## Written last, with the digest of the staged file, to show that it is complete.
static func checksum_file(stem: String) -> String:
	return stem + ".sha256"


static func _stage(grid: CaveGrid, request: BakeRequest, stem: String) -> int:
	var asset := BakedCave.new()
	asset.grid = grid
	asset.grid_sha256 = grid.sha256()
	asset.request_sha256 = request.sha256()
	asset.kernel_digest = CaveKernel.digest()
	if ResourceSaver.save(asset, staged_file(stem)) != OK:
		return NOT_WRITTEN
	var file := FileAccess.open(checksum_file(stem), FileAccess.WRITE)
	var checksum := FileAccess.get_sha256(staged_file(stem))
	return OK if file and file.store_string(checksum) else NOT_WRITTEN
