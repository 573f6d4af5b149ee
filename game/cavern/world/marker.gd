class_name CaveMarker
extends Area2D
## A crystal that floats until the explorer touches it.

signal collected


func _ready() -> void:
	$Sprite.texture = CaveArt.marker()
	var bobbing := create_tween().set_loops().set_trans(Tween.TRANS_SINE)
	bobbing.tween_property($Sprite, ^"position:y", -6.0, 0.8)
	bobbing.tween_property($Sprite, ^"position:y", -2.0, 0.8)
	body_entered.connect(_on_touched.unbind(1), CONNECT_ONE_SHOT)


func _on_touched() -> void:
	collected.emit()
	var burst := create_tween().set_parallel()
	burst.tween_property($Sprite, ^"scale", Vector2(2.5, 2.5), 0.3)
	burst.tween_property($Sprite, ^"modulate:a", 0.0, 0.3)
	burst.tween_property($Light, ^"energy", 0.0, 0.3)
	burst.chain().tween_callback(queue_free)
