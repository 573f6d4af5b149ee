class_name Explorer
extends CharacterBody2D
## The player.

const SPEED := 96.0  ## Pixels a second.
const STRIDE := 10.0  ## Pixels walked for each picture of the legs.

var _frames := CaveArt.explorer_frames()
var _walked := 0.0
var _held_ticks := 0

@onready var _sprite: Sprite2D = $Sprite


func _ready() -> void:
	_sprite.texture = _frames[0]


func _physics_process(delta: float) -> void:
	if _held_ticks > 0:
		_held_ticks -= 1
		return
	velocity = Input.get_vector(&"move_left", &"move_right", &"move_up", &"move_down") * SPEED
	move_and_slide()
	_walked += velocity.length() * delta
	_sprite.texture = _frames[1 + int(_walked / STRIDE) % 2 if velocity else 0]
	if velocity.x:
		_sprite.flip_h = velocity.x < 0


## Goes to the start, and waits there until the physics server has the new walls.
func respawn() -> void:
	position = Vector2.ZERO
	_held_ticks = 2
	$Camera.reset_smoothing()
