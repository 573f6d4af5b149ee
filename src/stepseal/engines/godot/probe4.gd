# Loads each scene named in models.txt, and writes what it holds to report_<line number>.txt.
# Counts come from ArrayMesh's own fields, which need no rendering server.
extends SceneTree


func _init():
	quit()  # Takes effect on return. Asked for first, or a script error would leave Godot running.
	var paths = FileAccess.get_file_as_string("res://models.txt").split("\n", false)
	for number in range(paths.size()):
		_write("res://report_%d.txt" % number, _survey(paths[number]))
	_write("res://report_end.txt", {})


func _write(path, report):
	var file = FileAccess.open(path, FileAccess.WRITE)
	file.store_string(JSON.stringify(report))
	file.close()


func _survey(path):
	var scene = ResourceLoader.load(path)
	var top = null
	if scene is PackedScene:
		top = scene.instantiate()
	if top == null:
		return {"loaded": false}
	var report = {"loaded": true, "triangles": 0, "textured": 0, "names": []}
	var waiting = [top]
	while waiting.size() > 0:
		var node = waiting.pop_back()
		for child in node.get_children():
			waiting.append(child)
		if node != top:
			report["names"].append(str(node.name))
		if node is Skeleton3D:
			for bone in range(node.get_bone_count()):
				report["names"].append(str(node.get_bone_name(bone)))
		if node is MeshInstance3D and node.mesh is ArrayMesh:
			_add_mesh(node.mesh, report)
	top.free()
	return report


func _add_mesh(mesh, report):
	for surface in range(mesh.get_surface_count()):
		var corners = mesh.surface_get_array_index_len(surface)
		if corners <= 0:
			corners = mesh.surface_get_array_len(surface)
		var kind = mesh.surface_get_primitive_type(surface)
		var count = 0
		if kind == Mesh.PRIMITIVE_TRIANGLES:
			count = int(corners / 3.0)
		elif kind == Mesh.PRIMITIVE_TRIANGLE_STRIP:
			count = maxi(corners - 2, 0)
		report["triangles"] += count
		var material = mesh.surface_get_material(surface)
		if material is BaseMaterial3D and material.albedo_texture != null:
			report["textured"] += count
