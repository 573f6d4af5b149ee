extends Node
## Add this node to a lab, and Esc returns to the menu.


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_cancel"):
		get_viewport().set_input_as_handled()
		leave()


func leave() -> void:
	get_tree().change_scene_to_file(Labs.MENU)
