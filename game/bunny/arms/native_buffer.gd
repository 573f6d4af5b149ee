extends BunnyArm
## One native call and one buffer assignment, however many bunnies there are.

var _field: RefCounted = Native.create(&"BunnyField")
var _multimesh: MultiMesh


func spawn(preset: BunnyPreset) -> void:
	_field.spawn(preset.count, preset.population_seed)
	_multimesh = add_multimesh(preset)
	_multimesh.buffer = _field.instances()


func retune(speed: float, gravity: float) -> void:
	_field.retune(speed, gravity)


func advance() -> void:
	_multimesh.buffer = _field.advance()


func state() -> PackedFloat32Array:
	return BunnyRules.from_rows(_field.state())
