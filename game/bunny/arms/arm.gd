@abstract class_name BunnyArm
extends Node2D
## One way to move and draw a population. All four give the same bytes.


## Called once, with a preset that has no problem.
@abstract func spawn(preset: BunnyPreset) -> void


@abstract func retune(speed: float, gravity: float) -> void


## Moves every bunny by one frame, and hands the result to the engine.
@abstract func advance() -> void


## Five floats for each bunny, for checks.
@abstract func state() -> PackedFloat32Array


## Adds a sprite for each bunny of [param born].
func add_sprites(preset: BunnyPreset, born: PackedFloat32Array) -> Array[Sprite2D]:
	var sprites: Array[Sprite2D] = []
	var unit := Vector2.ONE * preset.drawn_size() / preset.texture.get_size()
	for at in range(0, born.size(), BunnyRules.STATE_FLOATS):
		var sprite := Sprite2D.new()
		sprite.texture = preset.texture
		sprite.position = Vector2(born[at + BunnyRules.X], born[at + BunnyRules.Y])
		sprite.scale = unit * born[at + BunnyRules.SCALE]
		add_child(sprite)
		sprites.append(sprite)
	return sprites


## Adds one node that draws the whole population from a buffer.
func add_multimesh(preset: BunnyPreset) -> MultiMesh:
	var multimesh := MultiMesh.new()
	multimesh.mesh = _quad(preset.drawn_size() / 2)
	multimesh.instance_count = preset.count
	# With fixed bounds the engine doesn't scan the instances after each write.
	var bounds := AABB(Vector3.ZERO, Vector3(BunnyRules.BOUNDS.x, BunnyRules.BOUNDS.y, 0))
	multimesh.custom_aabb = bounds.grow(ceilf(preset.drawn_size() * BunnyRules.SCALE_BOUND / 2))
	var node := MultiMeshInstance2D.new()
	node.multimesh = multimesh
	node.texture = preset.texture
	node.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	add_child(node)
	return multimesh


# A QuadMesh would be drawn upside down on a canvas.
static func _quad(half: float) -> ArrayMesh:
	var uvs: Array[Vector2] = [Vector2(0, 0), Vector2(1, 0), Vector2(1, 1), Vector2(0, 1)]
	var corners := uvs.map(func(uv: Vector2) -> Vector2: return (uv * 2 - Vector2.ONE) * half)
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = PackedVector2Array(corners)
	arrays[Mesh.ARRAY_TEX_UV] = PackedVector2Array(uvs)
	arrays[Mesh.ARRAY_INDEX] = PackedInt32Array([0, 1, 2, 0, 2, 3])
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return mesh
