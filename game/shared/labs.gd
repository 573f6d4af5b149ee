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
	{
		"id": "bunny",
		"title": "Bunny Mark",
		"summary": "The same bunnies, moved in four ways. See what a native call for each one costs.",
		"scene": "res://bunny/bunny_mark.tscn",
		"cover": "res://bunny/cover.svg",
		"native": true,
	},
	{
		"id": "logistics",
		"title": "Logistics Post",
		"summary": "Queue deliveries, and watch the workers share them out, tick by tick.",
		"scene": "res://logistics/logistics.tscn",
		"cover": "res://logistics/cover.svg",
		"native": true,
	},
	{
		"id": "camp",
		"title": "The Camp",
		"summary": "Every sealed model, by day and by night, and an orc who tries each weapon.",
		"scene": "res://camp/camp.tscn",
		"cover": "res://camp/cover.svg",
		"native": false,
	},
]
## Scenes with no card, which a lab starts as a child process with `--lab=ID`.
const CHILDREN: Array[Dictionary] = [
	{"id": "cavern-bake", "scene": "res://cavern/bake/bake_child.tscn"},
]
