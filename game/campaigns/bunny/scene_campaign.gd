extends "res://campaigns/campaign.gd"
## Opens Bunny Mark, and reports what it sees for the harness to replay.

const SCENE := "res://bunny/bunny_mark.tscn"

var mark: BunnyMark


## The campaign steps the bunnies itself, so that each count of frames is exact.
func open_mark(preset: BunnyPreset = null) -> void:
	mark = load(SCENE).instantiate()
	if preset:
		mark.preset = preset
	unload_current_scene()
	root.add_child(mark)
	current_scene = mark
	mark.set_physics_process(false)
	await frames(2)


## Not the authored Resource, so that an edit to it changes no measurement.
func fixed_preset(count: int, population_seed: int) -> BunnyPreset:
	var preset := BunnyPreset.new()
	preset.count = count
	preset.population_seed = population_seed
	preset.texture = load("res://bunny/art/bunny.svg")
	return preset


func advance(count: int) -> void:
	for _frame in count:
		mark.advance()


## [param legs] is the history that should explain the bunnies: frames, speed and gravity.
func observe(title: String, expected: BunnyPreset, legs: Array) -> void:
	var observation := {
		"title": "%s, %s" % [mark.mode, title],
		"count": expected.count,
		"seed": expected.population_seed,
		"legs": legs,
		"state": mark.arm.state().to_byte_array().hex_encode(),
		"drawn": drawn(expected).to_byte_array().hex_encode(),
	}
	results.get_or_add("observations", []).append(observation)


## Steps a population that should have just started from [param expected], and reports it.
func observe_fresh(title: String, expected: BunnyPreset, count := 10) -> void:
	require(mark.frame == 0 and mark.replayable, title + ": the mark did not restart")
	advance(count)
	observe(title, expected, [[count, expected.speed, expected.gravity]])


## The instances as the engine holds them, and not as the arm remembers them.
func drawn(expected: BunnyPreset) -> PackedFloat32Array:
	var floats := PackedFloat32Array()
	for node: Node2D in mark.arm.get_children():
		require(node.is_visible_in_tree(), "a bunny is hidden")
		require(node.texture == expected.texture, "a bunny has another texture")
		if node is MultiMeshInstance2D:
			var width: float = node.multimesh.mesh.get_aabb().size.x
			require(width == expected.drawn_size(), "the quad has another size")
			floats.append_array(RenderingServer.multimesh_get_buffer(node.multimesh.get_rid()))
		else:
			# Exact while the texture's side is the drawn size times a power of two.
			var size: Vector2 = node.scale * (node.get_rect().size / expected.drawn_size())
			floats.append_array([size.x, 0, 0, node.position.x, 0, size.y, 0, node.position.y])
	return floats
