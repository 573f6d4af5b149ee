# Converts one FBX to .glb, with no import: godot --headless -s fbx.gd -- SOURCE TARGET
extends SceneTree


func _initialize() -> void:
	var paths := OS.get_cmdline_user_args()
	convert_file(paths[0], paths[1])
	quit()


func convert_file(source: String, target: String) -> void:
	var reader := FBXDocument.new()
	var read := FBXState.new()
	if reader.append_from_file(source, read) != OK:
		return
	var scene := reader.generate_scene(read, 30, true)
	if scene == null:
		return
	var writer := GLTFDocument.new()
	# Godot adds a root when it imports the result, so node paths stay those of the FBX.
	writer.root_node_mode = GLTFDocument.ROOT_NODE_MODE_MULTI_ROOT
	var written := GLTFState.new()
	if writer.append_from_scene(scene, written) == OK:
		writer.write_to_filesystem(written, target)
	scene.free()
