# Loads each scene named in models.txt, and writes what it holds to report_<line number>.txt.
extends SceneTree


func _init():
	quit()  # Takes effect on return. Asked for first, or a script error would leave Godot running.
	var list = File.new()
	list.open("res://models.txt", File.READ)
	var paths = list.get_as_text().split("\n", false)
	for number in range(paths.size()):
		_write("res://report_%d.txt" % number, _survey(paths[number]))
	_write("res://report_end.txt", {})


func _write(path, report):
	var file = File.new()
	file.open(path, File.WRITE)
	file.store_string(JSON.print(report))
	file.close()


func _survey(path):
	var scene = load(path)
	var top = scene.instance() if scene is PackedScene else null
	if top == null:
		return {"loaded": false}
	var report = {
		"loaded": true, "triangles": 0, "textured": 0, "nodes": [], "bones": [], "clips": [],
		"morphs": [], "materials": []
	}
	var waiting = [top]
	while waiting.size() > 0:
		var node = waiting.pop_back()
		waiting += node.get_children()
		if node != top:
			report["nodes"].append(str(top.get_path_to(node)))
		if node is AnimationPlayer:
			report["clips"] += Array(node.get_animation_list())
		if node is Skeleton:
			for bone in range(node.get_bone_count()):
				report["bones"].append(node.get_bone_name(bone))
		if node is MeshInstance and node.mesh is ArrayMesh:
			_add_mesh(node.mesh, report)
	top.free()
	return report


func _add_mesh(mesh, report):
	for shape in range(mesh.get_blend_shape_count()):
		report["morphs"].append(mesh.get_blend_shape_name(shape))
	for surface in range(mesh.get_surface_count()):
		var corners = mesh.surface_get_array_index_len(surface)
		if corners <= 0:
			corners = mesh.surface_get_array_len(surface)
		var kind = mesh.surface_get_primitive_type(surface)
		var count = 0
		if kind == Mesh.PRIMITIVE_TRIANGLES:
			count = corners / 3
		elif kind == Mesh.PRIMITIVE_TRIANGLE_STRIP or kind == Mesh.PRIMITIVE_TRIANGLE_FAN:
			count = int(max(corners - 2, 0))
		report["triangles"] += count
		var material = mesh.surface_get_material(surface)
		if material:
			report["materials"].append(material.resource_name)
		if material is SpatialMaterial and _is_real(material.albedo_texture):
			report["textured"] += count


# For an image that it can't decode, Godot 3.6 leaves an empty texture. For a file that it has not
# imported, it makes up a small one under that file's path.
func _is_real(texture):
	if texture == null or texture.get_width() == 0:
		return false
	var path = texture.resource_path
	return not texture is ImageTexture or path == "" or "::" in path
