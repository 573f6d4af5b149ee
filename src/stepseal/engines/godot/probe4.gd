# Loads each scene named in models.txt, and writes what it holds to report_<line number>.txt.
extends SceneTree

# They say where a resource is kept, not what it is.
const NOT_CONTENT = ["resource_path", "resource_scene_unique_id", "load_path"]

var report
var low
var high
var digests = {}  # by instance ID, for one scene
var pixels = {}  # digests, by the MD5 of a texture's imported file: a pack's models share one


func _initialize():
	quit()  # Takes effect on return. Asked for first, or a script error would leave Godot running.
	var paths = FileAccess.get_file_as_string("res://models.txt").split("\n", false)
	for number in range(paths.size()):
		_write("res://report_%d.txt" % number, _survey(paths[number]))
	_write("res://report_end.txt", {})


func _write(path, content):
	var file = FileAccess.open(path, FileAccess.WRITE)
	file.store_string(JSON.stringify(content))
	file.close()


func _survey(path):
	var resource = ResourceLoader.load(path)
	report = {
		"loaded": true, "triangles": 0, "textured": 0, "nodes": [], "bones": [], "clips": [],
		"morphs": [], "materials": [], "textures": {}, "bounds": null
	}
	low = Vector3.INF
	high = -Vector3.INF
	digests = {}
	if resource is AnimationLibrary:
		report["clips"] = resource.get_animation_list()
		report["digest"] = _digest(resource)
		return report
	var top = resource.instantiate() if resource is PackedScene else null
	if top == null:
		return {"loaded": false}
	var content = []
	for node in [top] + top.find_children("*", "", true, false):
		var node_path = str(top.get_path_to(node))
		content.append([node_path, node.get_groups(), _properties(node)])
		if node != top:
			report["nodes"].append(node_path)
		_add_node(node)
	report["digest"] = _hash(var_to_bytes(content))
	if low.is_finite() and high.is_finite():
		report["bounds"] = [[low.x, low.y, low.z], [high.x, high.y, high.z]]
	top.free()
	return report


func _add_node(node):
	if node is Skeleton3D:
		for bone in range(node.get_bone_count()):
			report["bones"].append(node.get_bone_name(bone))
	elif node is AnimationPlayer:
		report["clips"].append_array(node.get_animation_list())
	elif node is MeshInstance3D and node.mesh:
		_add_mesh(node, node.mesh, _place(node))
	elif node is MultiMeshInstance3D and node.multimesh and node.multimesh.mesh:
		# With no renderer, Godot doesn't keep where each copy is.
		_add_mesh(node, node.multimesh.mesh, _place(node), node.multimesh.instance_count)
	elif node is CSGShape3D and not node.get_parent() is CSGShape3D:
		node._update_shape()
		for mesh in node.get_meshes().slice(1):
			_add_mesh(node, mesh, _place(node))


func _place(node):
	var place = Transform3D()
	while node is Node3D:
		place = node.transform * place
		node = node.get_parent()
	return place


func _add_mesh(node, mesh, place, copies = 1):
	if mesh is ArrayMesh:
		for shape in range(mesh.get_blend_shape_count()):
			report["morphs"].append(mesh.get_blend_shape_name(shape))
	var binds = _binds(node)
	for surface in range(mesh.get_surface_count()):
		var arrays = mesh.surface_get_arrays(surface)
		var indices = arrays[Mesh.ARRAY_INDEX]
		if indices == null or indices.is_empty():
			indices = range(arrays[Mesh.ARRAY_VERTEX].size())
		var kind = Mesh.PRIMITIVE_TRIANGLES
		if mesh is ArrayMesh:
			kind = mesh.surface_get_primitive_type(surface)
		var count = 0
		if kind == Mesh.PRIMITIVE_TRIANGLES:
			count = int(indices.size() / 3.0) * copies
		elif kind == Mesh.PRIMITIVE_TRIANGLE_STRIP:
			count = maxi(indices.size() - 2, 0) * copies
		report["triangles"] += count
		if count:
			_add_bounds(arrays, indices, place, binds)
		var material = mesh.surface_get_material(surface)
		if node is MeshInstance3D:
			material = node.get_active_material(surface)
		if material:
			report["materials"].append(_name(material))
			if material is BaseMaterial3D and material.albedo_texture != null:
				report["textured"] += count


# For a skinned mesh: where each of its binds takes a vertex, in the pose that the scene starts in.
func _binds(node):
	var binds = []
	var is_skinned = node is MeshInstance3D and node.skin and not node.skeleton.is_empty()
	var skeleton = node.get_node_or_null(node.skeleton) if is_skinned else null
	if not skeleton is Skeleton3D:
		return binds
	for bind in range(node.skin.get_bind_count()):
		var bone_name = node.skin.get_bind_name(bind)
		var bone = skeleton.find_bone(bone_name) if bone_name else node.skin.get_bind_bone(bind)
		var pose = node.skin.get_bind_pose(bind)
		while bone >= 0:
			pose = skeleton.get_bone_pose(bone) * pose
			bone = skeleton.get_bone_parent(bone)
		binds.append(pose)
	return binds


func _add_bounds(arrays, indices, place, binds):
	var points = PackedVector3Array(arrays[Mesh.ARRAY_VERTEX])
	if not binds.is_empty() and arrays[Mesh.ARRAY_BONES] and arrays[Mesh.ARRAY_WEIGHTS]:
		points = _skinned(points, arrays[Mesh.ARRAY_BONES], arrays[Mesh.ARRAY_WEIGHTS], binds)
	points = place * points
	var box = AABB(points[indices[0]], Vector3.ZERO)
	for index in indices:
		box = box.expand(points[index])
	for axis in range(3):
		low[axis] = minf(low[axis], box.position[axis])
		high[axis] = maxf(high[axis], box.end[axis])


func _skinned(points, bones, weights, binds):
	var each = int(bones.size() / float(points.size()))
	for index in range(points.size()):
		var moved = Vector3.ZERO
		for slot in range(index * each, index * each + each):
			if weights[slot] > 0 and bones[slot] < binds.size():
				moved += binds[bones[slot]] * points[index] * weights[slot]
		points[index] = moved
	return points


func _name(resource):
	var path = resource.resource_path
	var has_file = path != "" and not "::" in path
	if has_file and (resource is Texture2D or resource.resource_name == ""):
		return path.get_file()
	return resource.resource_name


# All that Godot stores of an object, so that any change in what it made shows.
func _properties(object):
	var found = [object.get_class()]
	for property in object.get_property_list():
		if property.usage & PROPERTY_USAGE_STORAGE and not property.name in NOT_CONTENT:
			var value = object.get(property.name)
			var is_plain = typeof(value) < TYPE_RID or typeof(value) > TYPE_ARRAY
			found.append([property.name, value if is_plain else _plain(value)])
	return found


func _plain(value):
	if value is Object:
		return _digest(value) if value is Resource else null
	if value is Dictionary:
		return value.keys().map(func(key): return [_plain(key), _plain(value[key])])
	if value is Array:
		var items = []
		for item in value:
			items.append(_plain(item))
		return items
	return null if value is RID else value


func _digest(resource):
	var id = resource.get_instance_id()
	if not id in digests:
		digests[id] = ""  # for a resource that leads back to itself
		var content = resource.source_code if resource is Script else _properties(resource)
		if resource is Texture2D:
			content = [content, _pixels(resource)]
			var texture_name = _name(resource) if _name(resource) else "unnamed %d" % digests.size()
			report["textures"][texture_name] = [resource.get_width(), resource.get_height()]
		digests[id] = _hash(var_to_bytes(content))
	return digests[id]


func _pixels(texture):
	var key = FileAccess.get_md5(texture.load_path) if texture is CompressedTexture2D else ""
	if key == "" or not key in pixels:
		var image = texture.get_image()
		pixels[key] = _hash(image.get_data()) if image else ""
	return pixels[key]


func _hash(bytes):
	var context = HashingContext.new()
	context.start(HashingContext.HASH_SHA256)
	if not bytes.is_empty():
		context.update(bytes)
	return context.finish().hex_encode()
