extends Control
## A card for each of [constant Labs.ALL]. `-- --lab=ID` on the command line opens one at once.

const CARD := preload("res://menu/card.tscn")

static var _arguments_read := false


func _ready() -> void:
	for lab in Labs.ALL:
		_add_card(lab)
	if not _arguments_read:
		_arguments_read = true
		_open_named_lab()


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_cancel"):
		quit()


func quit() -> void:
	get_tree().quit()


func _add_card(lab: Dictionary) -> void:
	var card := CARD.instantiate()
	%Cards.add_child(card)
	card.get_node(^"%Cover").texture = load(lab.cover)
	card.get_node(^"%Title").text = lab.title
	card.get_node(^"%Summary").text = lab.summary
	var play: Button = card.get_node(^"%Play")
	play.text = "Play " + lab.title
	play.pressed.connect(get_tree().change_scene_to_file.bind(lab.scene))
	if %Cards.get_child_count() == 1:
		play.grab_focus()


func _open_named_lab() -> void:
	for argument in OS.get_cmdline_user_args():
		if not argument.begins_with("--lab="):
			continue
		var labs := Labs.ALL + Labs.CHILDREN
		var ids := labs.map(func(lab: Dictionary) -> String: return lab.id)
		var index := ids.find(argument.trim_prefix("--lab="))
		if index < 0:
			printerr("%s names no lab; choose from %s" % [argument, ", ".join(ids)])
			get_tree().quit(2)
		else:
			get_tree().change_scene_to_file.call_deferred(labs[index].scene)
