@tool
class_name BakeDesigner
extends Control
## Open designer.tscn in the editor, and bake the committed cave with the Inspector's buttons.

@export var request: BakeRequest
@export var settings: CaveSettings
@export_tool_button("Mask from settings") var generate_button := take_generated_mask
@export_tool_button("Mask from saved inputs") var inputs_button := take_saved_mask
@export_tool_button("Bake") var bake_button := start_bake
@export_tool_button("Cancel bake") var cancel_button := cancel_bake

var kernel := CaveKernel.new()
var baker := CaveBaker.of(CaveSupply.COMMITTED_ASSET)
var bake: CaveBaker.Bake  ## The latest one.
var badge := ""

var _preview: Texture2D
var _shown_request := ""


func _init() -> void:
	add_child(kernel)


func _process(_delta: float) -> void:
	baker.poll()
	if request and request.mask and request.sha256() != _shown_request:
		_refresh()


func _exit_tree() -> void:
	cancel_bake()


func _draw() -> void:
	draw_string(get_theme_default_font(), Vector2(16, 36), badge, HORIZONTAL_ALIGNMENT_LEFT, -1, 24)
	if _preview:
		draw_texture_rect(_preview, Rect2(Vector2(16, 56), _preview.get_size() * 3), false)


func take_generated_mask() -> void:
	var grid := kernel.generate(settings) if kernel.generator else null
	_take_mask(grid, "No cave was made; check the settings, and run uv run doit native")


func take_saved_mask() -> void:
	var inputs := CaveInputs.read(CaveInputs.PATH)
	_take_mask(inputs.mask if inputs else null, "Paint a mask in the game, and choose Save inputs")


func start_bake() -> void:
	if ResourceSaver.save(request) != OK:
		return
	bake = baker.submit(request)
	if not bake.ended.is_connected(_refresh):
		bake.ended.connect(_refresh)
	_refresh()


func cancel_bake() -> void:
	baker.cancel()


func _take_mask(grid: CaveGrid, advice: String) -> void:
	if grid:
		request.mask = grid.copy()
	else:
		push_warning(advice)


func _refresh() -> void:
	_shown_request = request.sha256()
	badge = BakedCave.Freshness.find_key(BakedCave.freshness(baker.asset_path, request))
	if bake:
		badge += " · " + bake.summary()
	var asset := BakedCave.read(baker.asset_path)
	_preview = asset.grid.texture() if asset else null
	queue_redraw()
