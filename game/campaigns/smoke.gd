extends SceneTree
## Loads every installed model, has each character swing each weapon, and opens each lab without
## the native library. tasks/game.py passes the models in MODELS, a line each: kind, space, path.

var _faults: Array[String] = []


func _initialize() -> void:
	await process_frame
	var swings := _swing_all(_load_models())
	for lab in Labs.ALL:
		await _open(lab.scene, Native.MISSING_SCENE if lab.native else lab.scene)
	for fault in _faults:
		print("FAULT ", fault)
	print("SMOKE_PASS, %d swings" % swings if _faults.is_empty() and swings > 0 else "SMOKE_FAIL")
	quit()


func _load_models() -> Dictionary:
	var by_kind := {"scenery": [], "character": [], "held": [], "worn": []}
	for line in OS.get_environment("MODELS").split("\n", false):
		var words := line.split(" ", true, 1)
		var scene: PackedScene = load(words[1])
		if scene == null:
			_faults.append(words[1] + " does not load")
			continue
		var model := scene.instantiate()
		by_kind[words[0]].append(model)
		root.add_child(model)
	return by_kind


func _swing_all(by_kind: Dictionary) -> int:
	var swings := 0
	for character: Node in by_kind.character:
		for weapon: Node in by_kind.held:
			swings += int(_swing(character, weapon))
	return swings


func _swing(character: Node, weapon: Node) -> bool:
	var hand := character.find_child("hand_r", true, false)
	var player: AnimationPlayer = character.find_child("AnimationPlayer", true, false)
	if hand == null or weapon.find_child("grip", true, false) == null:
		_faults.append("%s can't hold %s" % [character.name, weapon.name])
		return false
	if player == null or not player.has_animation("attack"):
		return false
	weapon.reparent(hand, false)
	var skeleton: Skeleton3D = character.find_child("Skeleton3D", true, false)
	player.play("attack")
	player.seek(0, true)
	var before := _pose_of(skeleton)
	player.seek(player.current_animation_length / 2, true)
	if _pose_of(skeleton) == before:
		_faults.append("%s does not move in its attack" % character.name)
	return true


func _pose_of(skeleton: Skeleton3D) -> Array:
	return range(skeleton.get_bone_count()).map(skeleton.get_bone_pose)


func _open(scene: String, expected: String) -> void:
	change_scene_to_file(scene)
	for _frame in 4:
		await process_frame
	if current_scene == null or current_scene.scene_file_path != expected:
		_faults.append("%s does not lead to %s" % [scene, expected])
