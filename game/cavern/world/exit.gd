class_name CaveExit
extends Area2D
## A barred arch, which fills with daylight when it opens.

const CLOSED_LIGHT := Color("d1493f")
const OPEN_LIGHT := Color("fff1b8")

var open := false:
	set(value):
		open = value
		$Sprite.texture = CaveArt.exit(open)
		$Light.color = OPEN_LIGHT if open else CLOSED_LIGHT
