class_name CampWalker
extends Node3D
## The orc that walks round the fire, and stops to swing each weapon in turn.

signal wants_weapon

const RADIUS := 2.7
const SPEED := 1.2  ## metres a second
const WALK_SECONDS := 2.5
const BLEND_SECONDS := 0.15

var hand: Node3D
var player: AnimationPlayer
## Where it is on its circle. At 0 it is on the camera's side of the fire.
var angle := -0.5

var _walked := 0.0


func _process(delta: float) -> void:
	if player and player.current_animation == &"walk":
		angle += SPEED / RADIUS * delta
		_walked += delta
		if _walked >= WALK_SECONDS:
			swing()
	position = Vector3(sin(angle), 0, cos(angle)) * RADIUS
	rotation.y = angle + PI / 2


func take_body(model: Node3D) -> void:
	add_child(model, true)
	hand = model.find_child("hand_r")
	player = model.get_node(^"AnimationPlayer")
	player.animation_finished.connect(_walk_on.unbind(1))
	player.play(&"walk")


func swing() -> void:
	_walked = 0
	player.play(&"attack", BLEND_SECONDS)


func _walk_on() -> void:
	wants_weapon.emit()
	player.play(&"walk", BLEND_SECONDS)
