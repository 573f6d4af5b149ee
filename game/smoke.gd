# Loads every installed model, and has each character swing each weapon. Runs in Godot 3 and 4.
# tasks/game.py passes the models in MODELS, a line each: the kind, a space, the path.
extends SceneTree

var faults = []


func _init():
	call_deferred("play")


func play():
	var by_kind = {"scenery": [], "character": [], "held": [], "worn": []}
	for line in OS.get_environment("MODELS").split("\n"):
		var words = line.split(" ", true, 1)
		var scene = load(words[1])
		if scene == null:
			faults.append(words[1] + " does not load")
			continue
		var model = scene.call("instantiate" if scene.has_method("instantiate") else "instance")
		by_kind[words[0]].append(model)
		root.add_child(model)
	var swings = 0
	for character in by_kind["character"]:
		for weapon in by_kind["held"]:
			swings += swing(character, weapon)
	for fault in faults:
		print("FAULT ", fault)
	print("SMOKE_PASS, %d swings" % swings if faults.size() == 0 and swings > 0 else "SMOKE_FAIL")
	quit()


func swing(character, weapon):
	var hand = named(character, "hand_r")
	var player = named(character, "AnimationPlayer")
	if hand == null or named(weapon, "grip") == null:
		faults.append("%s can't hold %s" % [character.name, weapon.name])
		return 0
	if player == null or not player.has_animation("attack"):
		return 0
	weapon.get_parent().remove_child(weapon)
	hand.add_child(weapon)
	var skeleton = named(character, "Skeleton*")
	player.play("attack")
	player.seek(0, true)
	var before = pose_of(skeleton)
	player.seek(player.current_animation_length / 2, true)
	if pose_of(skeleton) == before:
		faults.append("%s does not move in its attack" % character.name)
	return 1


func pose_of(skeleton):
	var pose = []
	for bone in range(skeleton.get_bone_count()):
		pose.append(skeleton.get_bone_pose(bone))
	return pose


func named(node, pattern):
	return node.call("find_child" if node.has_method("find_child") else "find_node", pattern, true, false)
