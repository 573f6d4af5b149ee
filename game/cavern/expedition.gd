class_name Expedition
extends Node2D
## Cavern Lab's main scene. It takes caves from the supply to the terrain, has the kernel classify
## the candidates against exactly the shown cells, and keeps the undo history and the saved inputs.

signal installed
signal reported(message: String)

const UNDO_DEPTH := 64

@export var settings: CaveSettings

var cave: Cave  ## The one being played; null until the first is installed.
var grid_id := 0  ## The kernel's identity for it.

var _incoming: Cave
var _incoming_is_undo := false
var _history: Array[Callable] = []

@onready var supply: CaveSupply = $Supply
@onready var terrain: CaveTerrain = $Terrain
@onready var quest: CaveQuest = $Quest
@onready var explorer: Explorer = $Explorer
@onready var shaper: CaveShaper = %Shaper
@onready var candidates: CaveCandidates = %Candidates


func _ready() -> void:
	if not Native.require(self):
		return
	_update_explorer()
	if BakePlay.is_wanted():
		add_child(BakePlay.new(self))
	else:
		_reopen()


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_undo"):
		undo()
	elif event.is_action_pressed(&"cave_generate"):
		apply_settings()
	elif event.is_action_pressed(&"cave_cancel"):
		cancel()


func is_busy() -> bool:
	return supply.is_generating() or _incoming != null


func identity() -> String:
	if cave == null:
		return "no cave yet"
	return "request #%d · grid #%d %s" % [cave.request_id, grid_id, cave.source_name()]


func apply_settings() -> void:
	supply.generate(settings)


## Drops the request, and a cave that is only part installed. The shown cave stays.
func cancel() -> void:
	if is_busy():
		reported.emit("Cancelled")
	supply.cancel()
	_drop_incoming()


func refine_mask() -> void:
	if shaper.mask or cave:
		supply.refine(shaper.mask.copy() if shaper.mask else cave.grid, settings)


func bake_displayed() -> void:
	if cave:
		supply.start_bake(cave.grid, settings)


func play_again() -> void:
	explorer.respawn()
	_place()


## Takes back a stroke, a move or an install. A cave returns by the usual install.
func undo() -> void:
	if supply.is_generating() or (_incoming and not _incoming_is_undo):
		cancel()
	elif _history.is_empty():
		reported.emit("There is nothing to undo")
	else:
		_history.pop_back().call()


func save_inputs() -> void:
	var inputs := CaveInputs.new()
	inputs.candidates = candidates.positions
	inputs.mask = shaper.mask
	if cave:
		inputs.scenario = cave.source
		inputs.mask = shaper.mask if shaper.mask else cave.refined_from
	var error := inputs.write(CaveInputs.PATH)
	reported.emit("Not saved: " + error_string(error) if error else "Saved for the next session")


func _reopen() -> void:
	var inputs := CaveInputs.read(CaveInputs.PATH)
	if inputs:
		candidates.positions = inputs.candidates
		shaper.mask = inputs.mask
	if inputs == null or not _rebuild(inputs):
		apply_settings()


func _rebuild(inputs: CaveInputs) -> bool:
	match inputs.scenario:
		Cave.Source.REFINED:
			return inputs.mask != null and supply.refine(inputs.mask.copy(), settings)
		Cave.Source.BAKED, Cave.Source.SESSION_BAKED:
			return supply.load_baked(inputs.scenario)
	return false


func _remember(way_back: Callable) -> void:
	_history.append(way_back)
	if _history.size() > UNDO_DEPTH:
		_history.pop_front()


func _install(next: Cave, is_undo: bool) -> void:
	_incoming = next
	_incoming_is_undo = is_undo
	terrain.install(next.grid)


func _drop_incoming() -> void:
	if _incoming and _incoming_is_undo:
		_remember(_install.bind(_incoming, true))  # an undo that never took effect
	_incoming = null
	terrain.abandon()


func _place() -> void:
	if cave:
		var origin := cave.grid.origin()
		candidates.flags = supply.kernel.classify(
			candidates.positions, CaveCandidates.RADIUS, origin
		)
		quest.start(candidates.placeable())


func _move_candidates(positions: PackedVector2Array) -> void:
	candidates.positions = positions
	_place()


func _update_explorer() -> void:
	explorer.set_physics_process(cave != null and not quest.completed)


func _on_offered(next: Cave) -> void:
	_drop_incoming()
	_install(next, false)


func _on_swapped() -> void:
	if cave and not _incoming_is_undo:
		_remember(_install.bind(cave, true))
	cave = _incoming
	_incoming = null
	grid_id = supply.kernel.accept(cave.grid)
	shaper.shown = cave.grid
	play_again()
	installed.emit()


func _on_mask_edited(earlier: CaveGrid) -> void:
	_remember(shaper.set.bind(&"mask", earlier))


func _on_candidate_moved(earlier: PackedVector2Array) -> void:
	_remember(_move_candidates.bind(earlier))
	_place()
