class_name Camp
extends Node3D
## The sample's gated models in one scene, by day and by night.

const MISSING_SCENE := "res://camp/missing_models.tscn"
const DUSK_SECONDS := 1.5
const RACK_SPACING := 0.46

## The first copy of each model, by name.
var models: Dictionary[String, Node3D] = {}

var _held := -1
var _night_wanted := false
var _seconds := 0.0

@onready var walker: CampWalker = $Walker


func _ready() -> void:
	if not CampLayout.is_installed():
		process_mode = PROCESS_MODE_DISABLED
		get_tree().change_scene_to_file.call_deferred(MISSING_SCENE)
		return
	for model in CampLayout.PLACES:
		for place: Vector4 in CampLayout.PLACES[model]:
			var node := _load(model)
			node.position = Vector3(place.x, place.y, place.z)
			node.rotation_degrees.y = place.w
			add_child(node, true)
	for index in CampLayout.WEAPONS.size():
		$Rack.add_child(_load(CampLayout.WEAPONS[index]))
		_put_on_rack(index)
	walker.take_body(_load(CampLayout.WALKER))
	next_weapon()


func _process(delta: float) -> void:
	_seconds += delta
	var night := move_toward($Light.night, float(_night_wanted), delta / DUSK_SECONDS)
	if night != $Light.night:  # each change draws the sky again
		$Light.night = night
	var flicker := 1 + 0.08 * sin(_seconds * 11) * sin(_seconds * 4.3)
	$Fire/Glow.light_energy = lerpf(0.4, 5.0, night) * flicker


func set_night(night: bool) -> void:
	_night_wanted = night


func next_weapon() -> void:
	if _held >= 0:
		_put_on_rack(_held)
	_held = (_held + 1) % CampLayout.WEAPONS.size()
	var weapon := models[held_weapon()]
	weapon.reparent(walker.hand, false)
	weapon.transform = Transform3D.IDENTITY
	%Caption.text = "The orc holds the " + held_weapon().replace("_", " ")


func held_weapon() -> String:
	return CampLayout.WEAPONS[_held]


func _load(model: String) -> Node3D:
	var node := CampLayout.instantiate(model)
	models.get_or_add(model, node)
	return node


func _put_on_rack(index: int) -> void:
	var weapon := models[CampLayout.WEAPONS[index]]
	weapon.reparent($Rack, false)
	var from_middle := index - (CampLayout.WEAPONS.size() - 1) / 2.0
	weapon.position = Vector3(from_middle * RACK_SPACING, 0.7, 0.1)
