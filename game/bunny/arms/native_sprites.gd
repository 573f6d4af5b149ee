extends BunnyArm
## A sprite and a native call for each bunny: the cost of a boundary inside the hot loop.

var _field: RefCounted = Native.create(&"BunnyField")
var _sprites: Array[Sprite2D]


func spawn(preset: BunnyPreset) -> void:
	_field.spawn(preset.count, preset.population_seed)
	_sprites = add_sprites(preset, state())


func retune(speed: float, gravity: float) -> void:
	_field.retune(speed, gravity)


func advance() -> void:
	for index in _sprites.size():
		var sprite := _sprites[index]
		sprite.position = _field.advance_one(index, sprite.position)


func state() -> PackedFloat32Array:
	return BunnyRules.from_rows(_field.state())
