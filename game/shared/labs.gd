class_name Labs
extends Object
## The scenes that the menu offers.

const MENU := "res://menu/menu.tscn"
const ALL: Array[Dictionary] = [
]
