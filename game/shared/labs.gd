class_name Labs
extends Object
## The scenes that the menu offers.

const MENU := "res://menu/menu.tscn"
const ALL: Array[Dictionary] = [
	{
		"id": "cavern",
		"title": "Cavern Lab",
		"summary": "Collect the markers and find the exit. Then paint the cave, refine it and bake it.",
		"scene": "res://cavern/expedition.tscn",
		"cover": "res://cavern/cover.svg",
		"native": true,
	},
]
## Scenes with no card, which a lab starts as a child process with `--lab=ID`.
const CHILDREN: Array[Dictionary] = [
	{"id": "cavern-bake", "scene": "res://cavern/bake/bake_child.tscn"},
]
