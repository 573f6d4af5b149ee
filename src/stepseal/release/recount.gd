# Loads each model from a pack, and writes its triangles. The pack's autoloads don't run.
# Arguments: the pack, a JSON list of paths, and the file to write.
extends "res://probe.gd"


func _initialize():
	quit()  # Takes effect on return. Asked for first, or a script error would leave Godot running.
	var arguments = OS.get_cmdline_user_args()
	if not ProjectSettings.load_resource_pack(arguments[0]):
		return
	var counts = {}
	for path in JSON.parse_string(FileAccess.get_file_as_string(arguments[1])):
		var resource = ResourceLoader.load(path)
		if resource is PackedScene:
			counts[path] = _survey(path).get("triangles")
		elif resource is Mesh:
			counts[path] = int(resource.get_faces().size() / 3.0)
		elif resource:
			counts[path] = 0
	_write(arguments[2], counts)


# Only the count is wanted, and these two take most of a survey's time.
func _add_bounds(_arrays, _indices, _where, _bones):
	pass


func _properties(_object):
	return []
