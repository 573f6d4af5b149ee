extends BunnyArm
## One GDScript loop over a sprite for each bunny. The sprites hold the positions.

var _sprites: Array[Sprite2D]
var _velocities := PackedVector2Array()
var _scales := PackedFloat32Array()
var _stride: float
var _fall: float


func spawn(preset: BunnyPreset) -> void:
	var born := BunnyRules.spawn(preset.count, preset.population_seed)
	_sprites = add_sprites(preset, born)
	for at in range(0, born.size(), BunnyRules.STATE_FLOATS):
		_velocities.append(Vector2(born[at + BunnyRules.VX], born[at + BunnyRules.VY]))
		_scales.append(born[at + BunnyRules.SCALE])


func retune(speed: float, gravity: float) -> void:
	_stride = BunnyRules.per_frame(speed)
	_fall = BunnyRules.per_frame(gravity)


func advance() -> void:
	for index in _sprites.size():
		var sprite := _sprites[index]
		var velocity := _velocities[index]
		velocity.y += _fall
		var moved := sprite.position + velocity * _stride
		var inside := moved.clamp(Vector2.ZERO, BunnyRules.BOUNDS)
		if inside.x != moved.x:
			velocity.x = -velocity.x
		if inside.y != moved.y:
			velocity.y = -velocity.y
		_velocities[index] = velocity
		sprite.position = inside


func state() -> PackedFloat32Array:
	var floats := PackedFloat32Array()
	for index in _sprites.size():
		var place := _sprites[index].position
		var velocity := _velocities[index]
		floats.append_array([place.x, place.y, velocity.x, velocity.y, _scales[index]])
	return floats
