extends "res://campaigns/campaign.gd"
## Films the camp: the whole of it, each model that stands in it, and a swing of each weapon.
##
## A model counts as shown only if its shot changes when it is hidden.

const FILM_SIZE := Vector2i(640, 360)
const FRAMES_A_PICTURE := 9  # the film plays a picture each 150 ms
const STAGE_ANGLE := -0.3  # on the walker's circle, where nothing stands before the camera
const LEAST_PIXELS := 100

var _camp: Camp
var _camera := Camera3D.new()


func run() -> void:
	root.size = FILM_SIZE
	RenderingServer.directional_shadow_atlas_set_size(1024, true)  # there may be no GPU
	_camp = await open("res://camp/camp.tscn") as Camp
	require(_camp != null, "the models are not installed; run `uv run doit`")
	if not _camp:
		return
	_camp.get_node(^"%Buttons").hide()
	_camp.get_node(^"%Keys").hide()
	_camp.get_node(^"Hud").scale = Vector2(1.5, 1.5)
	_camera.fov = 40
	_camp.add_child(_camera)
	results.shown = []
	results.frames = []
	await _overview("The camp", 8)
	for model in CampLayout.PLACES:
		await _portrait(model)
	await _portrait(CampLayout.WALKER)
	for _weapon in CampLayout.WEAPONS:
		await _swing()
	_camp.set_night(true)
	await _overview("The camp by night", 14)


func _overview(caption: String, pictures: int) -> void:
	_camp.get_node(^"%Camera").make_current()
	for _picture in pictures:
		await _shoot(caption)


func _portrait(model: String) -> void:
	var node := _camp.models[model]
	var box := AABB(node.global_position, Vector3.ZERO)
	for mesh: MeshInstance3D in node.find_children("*", "MeshInstance3D", true, false):
		box = box.merge(mesh.global_transform * mesh.get_aabb())
	var toward := node.global_basis.z if box.size.y < 3 else -node.global_position.normalized()
	_aim(box.get_center(), toward + Vector3.UP * 0.3, maxf(box.get_longest_axis_size(), 1) * 1.9)
	await _shoot(model, model)
	for _held in 4:
		results.frames.append(results.frames[-1])


func _swing() -> void:
	var walker := _camp.walker
	walker.angle = STAGE_ANGLE
	walker.swing()
	await frames(2)
	var weapon := _camp.held_weapon()
	var toward := walker.basis * Vector3(-1, 0.25, 0.7)
	_aim(walker.position + Vector3.UP * 1.4, toward, 4.6)
	await _shoot(weapon, weapon)
	while _camp.held_weapon() == weapon:
		await _shoot(weapon)


func _aim(target: Vector3, toward: Vector3, distance: float) -> void:
	_camera.look_at_from_position(target + toward.normalized() * distance, target)
	_camera.make_current()


func _shoot(caption: String, subject := "") -> void:
	_camp.get_node(^"%Caption").text = caption
	_camp.get_node(^"Hud/Panel").reset_size()
	var title := str(results.frames.size())
	await picture(title)
	results.frames.append(title)
	if subject:
		_require_shown(subject)
	await frames(FRAMES_A_PICTURE - 1)


func _require_shown(model: String) -> void:
	var with_it := _pixels()
	_camp.models[model].hide()
	RenderingServer.force_draw(false)
	var without := _pixels()
	_camp.models[model].show()
	var changed := 0
	for at in with_it.size():
		changed += int(with_it[at] != without[at])
	require(changed >= LEAST_PIXELS, "the film does not show " + model)
	results.shown.append(model)


func _pixels() -> PackedInt32Array:
	var image := root.get_texture().get_image()
	image.convert(Image.FORMAT_RGBA8)
	return image.get_data().to_int32_array()
