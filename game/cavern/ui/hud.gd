extends CanvasLayer
## The objective, the buttons, the status lines and the win screen. No button takes the keyboard.

const PLAY_HINT := "WASD or arrows: walk · R: generate · C: cancel · Ctrl+Z: undo · Esc: menu"
const SHAPE_HINT := "Left: wall · Right: floor · Wheel: brush. Refining erases thin strokes."
const CANDIDATES_HINT := "Drag a candidate to move it. Green is placeable, and red is blocked."
const PLAY_ZOOM := Vector2(3, 3)
const EDIT_ZOOM := Vector2(1, 1)
const PLAY_LIGHT := Color(0.4, 0.43, 0.62)
const EDIT_LIGHT := Color(0.85, 0.85, 0.95)
const UNCOLLECTED := Color(0.35, 0.38, 0.5, 0.6)

@export var game: Expedition
@export var camera: Camera2D
@export var darkness: CanvasModulate


func _ready() -> void:
	for icon: TextureRect in %Markers.get_children():
		icon.texture = CaveArt.marker()
	await game.ready
	var actions := {
		%Refine: game.refine_mask,
		%ClearMask: game.shaper.clear_mask,
		%Apply: game.apply_settings,
		%Save: game.save_inputs,
		%Undo: game.undo,
		%LoadBaked: game.supply.load_baked,
		%Bake: game.bake_displayed,
		%CancelBake: game.supply.cancel_bake,
		%OpenLab: %LabView.open.bind(game),
		%Again: game.play_again,
		%Shape: _show_mode,
		%ShowCandidates: _show_mode,
	}
	for button: Button in actions:
		button.pressed.connect(actions[button])
	game.settings.changed.connect(_show_identity)
	game.installed.connect(_on_installed)
	game.quest.changed.connect(_show_quest)
	_show_identity()
	_show_mode()


func _process(_delta: float) -> void:
	%Clock.text = _time_taken()
	%Progress.value = game.terrain.progress()
	%Progress.modulate.a = float(game.is_busy())
	%CancelBake.disabled = not game.supply.is_baking()


func report(message: String) -> void:
	%Status.text = message


func _on_installed() -> void:
	report("Installed a %d × %d cave" % [game.cave.grid.width, game.cave.grid.height])
	%Minimap.show_cave(game)
	_show_identity()


func _show_identity() -> void:
	%Identity.text = game.identity()
	%Settings.text = game.settings.summary()


func _show_mode() -> void:
	game.shaper.visible = %Shape.button_pressed
	game.candidates.visible = %ShowCandidates.button_pressed
	var editing := game.shaper.visible or game.candidates.visible
	camera.zoom = EDIT_ZOOM if editing else PLAY_ZOOM
	darkness.color = EDIT_LIGHT if editing else PLAY_LIGHT
	%Hint.text = SHAPE_HINT if game.shaper.visible else CANDIDATES_HINT if editing else PLAY_HINT


func _show_quest() -> void:
	var quest := game.quest
	var collected := quest.marker_count - quest.markers.size()
	for icon: Control in %Markers.get_children():
		icon.visible = icon.get_index() < quest.marker_count
		icon.modulate = Color.WHITE if icon.get_index() < collected else UNCOLLECTED
	if quest.exit == null:
		%Objective.text = "No exit: drag a candidate onto floor"
	elif quest.exit.open:
		%Objective.text = "The exit is open"
	else:
		%Objective.text = "Collect the markers: %d of %d" % [collected, quest.marker_count]
	%Win.visible = quest.completed
	%Score.text = "%d of %d markers in %s" % [collected, quest.marker_count, _time_taken()]


func _time_taken() -> String:
	return "%d:%02d" % [game.quest.seconds / 60, int(game.quest.seconds) % 60]
