# A seeded random walk that must stay inside its room.
extends SceneTree

const SIDE = 64


func _init():
	var planted = OS.get_environment("STEPSEAL_CONTROL")
	var state = int(OS.get_environment("SEED"))
	var picture = Image.new()
	picture.create(SIDE, SIDE, false, Image.FORMAT_RGB8)
	picture.lock()
	var at = Vector2(SIDE / 2, SIDE / 2)
	var visited = {}
	for _step in range(20000):
		state = state * 48271 % 2147483647
		at += [Vector2.LEFT, Vector2.RIGHT, Vector2.UP, Vector2.DOWN][(state >> 8) % 4]
		if planted != "no_walls":
			at = Vector2(clamp(at.x, 0, SIDE - 1), clamp(at.y, 0, SIDE - 1))
		if not Rect2(0, 0, SIDE, SIDE).has_point(at):
			print("the walker left the room")
			quit(1)
			return
		visited[at] = true
		picture.set_pixelv(at, Color.gold)
	picture.unlock()
	picture.save_png(OS.get_environment("STEPSEAL_CAPTURES") + "/walk.png")

	var file = File.new()
	file.open(OS.get_environment("STEPSEAL_RESULTS"), File.WRITE)
	file.store_string(to_json({"visited": visited.size(), "end": [at.x, at.y]}))
	file.close()
	print("WALK_PASS")
	quit()
