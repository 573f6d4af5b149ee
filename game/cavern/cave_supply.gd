class_name CaveSupply
extends Node
## The ways to get a cave: generate, refine, load or bake. A failure offers nothing, and says why.

signal offered(cave: Cave)
signal reported(message: String)

const COMMITTED_ASSET := "res://cavern/bake/cave_bake_data.tres"
const SESSION_ASSET := "user://cave_bake_session.tres"

var kernel := CaveKernel.new()
var baker := CaveBaker.of(SESSION_ASSET)
var bake: CaveBaker.Bake  ## The latest one.

var _request_id := 0
var _requested_size: Vector2i


func _init() -> void:
	add_child(kernel)
	if kernel.generator:
		# Deferred, so that the cells are taken after the native call has returned.
		kernel.generator.generation_completed.connect(_on_completed, CONNECT_DEFERRED)
		kernel.generator.generation_failed.connect(_on_failed, CONNECT_DEFERRED)


func _process(_delta: float) -> void:
	kernel.generator.poll()
	baker.poll()


func _exit_tree() -> void:
	cancel_bake()


func is_generating() -> bool:
	return _request_id != 0


func is_baking() -> bool:
	return bake != null and bake.state == CaveBaker.State.RUNNING


## The newest request wins.
func generate(settings: CaveSettings) -> void:
	var request_id: int = kernel.generator.callv(&"submit", settings.arguments())
	if request_id == 0:
		_report_refusal("The settings were refused")
		return
	_request_id = request_id
	_requested_size = Vector2i(settings.width, settings.height)
	reported.emit("Generating request #%d" % request_id)


func cancel() -> void:
	kernel.generator.cancel()
	_request_id = 0


func refine(mask: CaveGrid, settings: CaveSettings) -> bool:
	var grid := kernel.refine(mask, settings.smoothing_steps, settings.minimum_region_size)
	if grid == null:
		_report_refusal("The mask was refused")
		return false
	var cave := Cave.new(grid, Cave.Source.REFINED)
	cave.refined_from = mask
	_offer(cave)
	return true


func load_baked(source := Cave.Source.BAKED) -> bool:
	var path := COMMITTED_ASSET if source == Cave.Source.BAKED else SESSION_ASSET
	var asset := BakedCave.read(path)
	if asset == null:
		reported.emit("%s is missing or damaged; bake it again" % path)
		return false
	_offer(Cave.new(asset.grid, source))
	return true


func start_bake(mask: CaveGrid, settings: CaveSettings) -> void:
	bake = baker.submit(BakeRequest.of(mask, settings))
	if not is_baking():
		_on_bake_ended()
	elif not bake.ended.is_connected(_on_bake_ended):
		bake.ended.connect(_on_bake_ended)
		reported.emit("Baking in a child process")


func cancel_bake() -> void:
	if is_baking():
		baker.cancel()


func _offer(cave: Cave) -> void:
	cancel()
	offered.emit(cave)


func _report_refusal(what: String) -> void:
	reported.emit("%s: %s" % [what, CaveKernel.describe(kernel.last_error())])


func _on_completed(request_id: int) -> void:
	if request_id != _request_id:
		return
	var cells: PackedByteArray = kernel.generator.published_cells(request_id)
	var grid := CaveGrid.of(cells, _requested_size.x, _requested_size.y)
	var cave := Cave.new(grid, Cave.Source.GENERATED)
	cave.request_id = request_id
	_offer(cave)


func _on_failed(request_id: int, error: int) -> void:
	if request_id == _request_id:
		_request_id = 0
		reported.emit("Request #%d failed: %s" % [request_id, CaveKernel.describe(error)])


func _on_bake_ended() -> void:
	reported.emit(bake.summary())
	if bake.state == CaveBaker.State.PUBLISHED:
		load_baked(Cave.Source.SESSION_BAKED)
