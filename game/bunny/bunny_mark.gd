class_name BunnyMark
extends Node2D
## Runs one arm at a time, a step for each physics frame. A refused change changes nothing.

signal changed
signal refused(reason: String)
signal stepped(microseconds: int)

const ARMS: Dictionary[StringName, GDScript] = {
	&"gdscript_sprites": preload("res://bunny/arms/gdscript_sprites.gd"),
	&"gdscript_buffer": preload("res://bunny/arms/gdscript_buffer.gd"),
	&"native_sprites": preload("res://bunny/arms/native_sprites.gd"),
	&"native_buffer": preload("res://bunny/arms/native_buffer.gd"),
}

## Read at the start, and by [method apply_preset].
@export var preset: BunnyPreset

var mode := &"native_buffer"
var arm: BunnyArm
## The values in use. Change them through the methods.
var running: BunnyPreset
var frame := 0
## Whether [member running] and [member frame] alone explain where the bunnies are.
var replayable := true

var _applied: BunnyPreset


func _ready() -> void:
	if Native.require(self):
		apply_preset()


func _physics_process(_delta: float) -> void:
	if arm:
		advance()


func advance() -> void:
	var started := Time.get_ticks_usec()
	arm.advance()
	frame += 1
	stepped.emit(Time.get_ticks_usec() - started)


func set_mode(chosen: StringName) -> void:
	mode = chosen
	_restart(running)


func set_count(count: int) -> void:
	var resized: BunnyPreset = running.duplicate()
	resized.count = count
	_restart(resized)


## The bunnies carry on from where they are.
func retune(speed: float, gravity: float) -> void:
	var tuned: BunnyPreset = running.duplicate()
	tuned.speed = speed
	tuned.gravity = gravity
	if _accepts(tuned) and [speed, gravity] != [running.speed, running.gravity]:
		running = tuned
		replayable = frame == 0
		arm.retune(speed, gravity)
		changed.emit()


func apply_preset() -> void:
	if _accepts(preset):
		_applied = preset.duplicate()
		reset()


## Starts again from the values that were last applied.
func reset() -> void:
	_restart(_applied)


func _accepts(values: BunnyPreset) -> bool:
	var problem := values.problem() if values else "no preset is assigned"
	if problem:
		refused.emit(problem)
	return problem.is_empty()


func _restart(values: BunnyPreset) -> void:
	if not _accepts(values):
		return
	if arm:
		arm.free()
	running = values
	frame = 0
	replayable = true
	arm = ARMS[mode].new()
	arm.spawn(values)
	arm.retune(values.speed, values.gravity)
	%Field.add_child(arm)
	changed.emit()
