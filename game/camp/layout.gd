class_name CampLayout
extends Object
## Where the sample's models stand, and how they are loaded. They are installed, never committed.

const WALKER := "orc"
const WEAPONS: Array[String] = [
	"longsword",
	"dagger",
	"scimitar",
	"void_blade",
	"cleaver",
	"hand_axe",
	"battle_axe",
	"war_hammer",
	"mace",
	"club",
	"spear",
	"staff",
]
## For each model, its copies: x, height, z, and degrees of turn.
const PLACES: Dictionary[String, Array] = {
	"arch": [Vector4(0, 0, -8.5, 0)],
	"boulder": [Vector4(7, 0, -1, 20), Vector4(-4.4, 0, -8.6, 140), Vector4(-8.5, 0, 3, 70)],
	"litter": [Vector4(4.2, 0, 3.6, 0), Vector4(-1.9, 0, -6.2, 90), Vector4(-5.4, 0, 2.6, 200)],
	"oak": [Vector4(-8.4, 0, -4.6, 0), Vector4(12, 0, -8, 120), Vector4(-13, 0, 7, 220)],
	"birch": [Vector4(7.4, 0, -6.4, 0), Vector4(11.5, 0, 2.5, 100), Vector4(-12, 0, -1, 250)],
	"pine":
	[
		Vector4(-6.4, 0, -11, 0),
		Vector4(5, 0, -12, 60),
		Vector4(-12, 0, -10, 130),
		Vector4(9.5, 0, -15, 200),
		Vector4(-3.5, 0, -18, 280),
		Vector4(13, 0, 9, 330),
	],
	"dwarf_bust": [Vector4(2.4, 1, -5.4, -10)],
	"villager": [Vector4(0.2, 0, -6.8, 0)],
	"orc_raider": [Vector4(4.9, 0, -0.6, -35)],
	"orc_shaman": [Vector4(4, 0, -3.4, -25)],
}


static func is_installed() -> bool:
	var names: Array = PLACES.keys() + WEAPONS + [WALKER]
	return names.map(_path).all(ResourceLoader.exists)


static func instantiate(model: String) -> Node3D:
	var node: Node3D = load(_path(model)).instantiate()
	node.name = model
	var player: AnimationPlayer = node.get_node_or_null(^"AnimationPlayer")
	if player:
		for clip: StringName in [&"idle", &"walk"]:
			player.get_animation(clip).loop_mode = Animation.LOOP_LINEAR
		player.autoplay = &"idle"
	return node


static func _path(model: String) -> String:
	return "res://models/%s/%s.glb" % [model, model]
