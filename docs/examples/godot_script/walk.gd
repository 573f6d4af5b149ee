# A seeded random walk that must stay inside its room.
extends SceneTree

const SIDE = 64


func _init():
	var planted = OS.get_environment("STEPSEAL_CONTROL")
	var state = int(OS.get_environment("SEED"))
	var picture = Image.create(SIDE, SIDE, false, Image.FORMAT_RGB8)
	var at = Vector2i(SIDE, SIDE) / 2
	var visited = {}
	for _step in range(20000):
		state = state * 48271 % 2147483647
		at += [Vector2i.LEFT, Vector2i.RIGHT, Vector2i.UP, Vector2i.DOWN][(state >> 8) % 4]
		if planted != "no_walls":
			at = at.clamp(Vector2i.ZERO, Vector2i(SIDE - 1, SIDE - 1))
		if not Rect2i(0, 0, SIDE, SIDE).has_point(at):
			print("the walker left the room")
			quit(1)
			return
		visited[at] = true
		picture.set_pixelv(at, Color.GOLD)
	picture.save_png(OS.get_environment("STEPSEAL_CAPTURES") + "/walk.png")

	var file = FileAccess.open(OS.get_environment("STEPSEAL_RESULTS"), FileAccess.WRITE)
	file.store_string(JSON.stringify({"visited": visited.size(), "end": [at.x, at.y]}))
	file.close()
	print("WALK_PASS")
	quit()
