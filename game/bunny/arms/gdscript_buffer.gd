extends BunnyArm
## One GDScript loop over packed arrays, and one buffer assignment. The speed claim's baseline.

var _multimesh: MultiMesh
var _positions := PackedVector2Array()
var _velocities := PackedVector2Array()
var _instances := PackedFloat32Array()  # a frame rewrites only the origins
var _stride: float
var _fall: float


func spawn(preset: BunnyPreset) -> void:
	var born := BunnyRules.spawn(preset.count, preset.population_seed)
	for at in range(0, born.size(), BunnyRules.STATE_FLOATS):
		var place := Vector2(born[at + BunnyRules.X], born[at + BunnyRules.Y])
		var size := born[at + BunnyRules.SCALE]
		_positions.append(place)
		_velocities.append(Vector2(born[at + BunnyRules.VX], born[at + BunnyRules.VY]))
		_instances.append_array([size, 0, 0, place.x, 0, size, 0, place.y])
	_multimesh = add_multimesh(preset)
	_multimesh.buffer = _instances


func retune(speed: float, gravity: float) -> void:
	_stride = BunnyRules.per_frame(speed)
	_fall = BunnyRules.per_frame(gravity)


func advance() -> void:
	for index in _positions.size():
		var velocity := _velocities[index]
		velocity.y += _fall
		var moved := _positions[index] + velocity * _stride
		var inside := moved.clamp(Vector2.ZERO, BunnyRules.BOUNDS)
		if inside.x != moved.x:
			velocity.x = -velocity.x
		if inside.y != moved.y:
			velocity.y = -velocity.y
		_positions[index] = inside
		_velocities[index] = velocity
		var at := index * BunnyRules.INSTANCE_FLOATS
		_instances[at + 3] = inside.x
		_instances[at + 7] = inside.y
	_multimesh.buffer = _instances


func state() -> PackedFloat32Array:
	var floats := PackedFloat32Array()
	for index in _positions.size():
		var place := _positions[index]
		var velocity := _velocities[index]
		var size := _instances[index * BunnyRules.INSTANCE_FLOATS]
		floats.append_array([place.x, place.y, velocity.x, velocity.y, size])
	return floats
