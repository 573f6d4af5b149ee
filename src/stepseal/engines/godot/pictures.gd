# Draws the views in pictures.json. Each model's pixels go to pictures_N.rgba, once all are drawn.
extends SceneTree

const SKY := """
shader_type sky;
uniform vec3 zenith : source_color;
uniform vec3 horizon : source_color;
uniform vec3 overhead : source_color;
uniform vec3 bounce : source_color;
void sky() {
	float up = EYEDIR.y;
	if (AT_CUBEMAP_PASS) {
		COLOR = up < 0.0 ? bounce : mix(horizon, overhead, min(1.6 * up, 1.0));
	} else if (up < 0.0) {
		COLOR = mix(horizon, bounce, up * up / (up * up + 0.01));
	} else {
		COLOR = mix(horizon, zenith, up / (up + 0.3));
	}
}
"""
const GROUND := """
shader_type spatial;
render_mode specular_disabled, diffuse_lambert, depth_draw_never;
uniform vec3 colour : source_color;
uniform vec2 shift;
uniform float grid;
uniform float haze;
uniform float opacity;
varying vec2 place;
void vertex() {
	place = ((MODEL_MATRIX * vec4(VERTEX, 1.0)).xz + shift) / grid;
}
void fragment() {
	vec2 footprint = fwidth(place);
	vec2 cover = max(1.0 - abs(place - round(place)) / footprint, 0.0) * max(0.2 - footprint, 0.0);
	ALBEDO = colour * (1.0 - cover.x) * (1.0 - cover.y);
	ALPHA = opacity * haze * haze / (haze * haze + VERTEX.z * VERTEX.z);
}
"""

var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://pictures.json"))
var studio := viewport()
var scene: SubViewport
var spot := Transform3D()  # where a model stands in the game's scene
var camera := Camera3D.new()
var sun := DirectionalLight3D.new()
var shadowless := DirectionalLight3D.new()
var fill := DirectionalLight3D.new()
var ground := MeshInstance3D.new()
var figure := MeshInstance3D.new()
var environments := {}


func _initialize() -> void:
	await process_frame
	build_studio()
	if job.scene and not await open_scene():
		write("pictures_scene_failed.txt", PackedByteArray())
	else:
		write("pictures_renderer.txt", renderer().to_utf8_buffer())
		for model in job.models:
			write("pictures_%d.begun" % model.number, PackedByteArray())
			var packed := load(model.path) as PackedScene
			if packed:
				write("pictures_%d.rgba" % model.number, await draw_model(packed, model.views))
	quit()


func renderer() -> String:
	return "Forward+" if RenderingServer.get_rendering_device() else "Compatibility"


func write(file_name: String, data: PackedByteArray) -> void:
	FileAccess.open("res://" + file_name, FileAccess.WRITE).store_buffer(data)


func viewport() -> SubViewport:
	var made := SubViewport.new()
	made.own_world_3d = true
	made.msaa_3d = Viewport.MSAA_4X
	made.render_target_update_mode = SubViewport.UPDATE_DISABLED
	return made


func vector(values: Array) -> Vector3:
	return Vector3(values[0], values[1], values[2])


func colour(linear: Array) -> Color:
	return Color(linear[0], linear[1], linear[2]).linear_to_srgb()


func shaded_by(code: String) -> ShaderMaterial:
	var material := ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = code
	return material


func build_studio() -> void:
	root.add_child(studio)
	if "llvmpipe" in RenderingServer.get_video_adapter_name():  # no GPU
		RenderingServer.directional_shadow_atlas_set_size(1024, true)
	ground.mesh = PlaneMesh.new()
	ground.mesh.subdivide_width = 15
	ground.mesh.subdivide_depth = 15
	ground.material_override = shaded_by(GROUND)
	ground.material_override.render_priority = -1
	ground.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	fill.light_specular = 0.1
	for node in [camera, sun, shadowless, fill, ground, figure]:
		studio.add_child(node)
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	for corner in job.figure.corners:
		surface.add_vertex(vector(corner))
	surface.generate_normals()
	figure.mesh = surface.commit()
	figure.material_override = StandardMaterial3D.new()
	figure.material_override.albedo_color = colour(job.figure.colour)
	figure.material_override.roughness = 0.6
	for light in job.lights:
		var environment := Environment.new()
		environment.sky = Sky.new()
		environment.sky.radiance_size = Sky.RADIANCE_SIZE_64
		environment.sky.process_mode = Sky.PROCESS_MODE_QUALITY
		environment.sky.sky_material = shaded_by(SKY)
		for key in ["zenith", "horizon", "overhead", "bounce"]:
			environment.sky.sky_material.set_shader_parameter(key, colour(job.lights[light][key]))
		environment.background_color = colour([0.18, 0.18, 0.18])
		environment.ambient_light_source = Environment.AMBIENT_SOURCE_SKY
		environment.reflected_light_source = Environment.REFLECTION_SOURCE_SKY
		environments[light] = environment


func open_scene() -> bool:
	var packed := load(job.scene) as PackedScene
	if not packed:
		return false
	var top := packed.instantiate()
	scene = viewport()
	root.add_child(scene)
	scene.add_child(top)
	for frame in 3:  # for scripts that build it
		await process_frame
	for overlay in top.find_children("*", "CanvasLayer", true, false):
		overlay.hide()
	for overlay in top.find_children("*", "CanvasItem", true, false):
		overlay.hide()
	top.process_mode = Node.PROCESS_MODE_DISABLED
	var marker := top.find_child("ModelSpot", true, false) as Node3D
	if marker:
		spot = marker.global_transform.orthonormalized()
	return true


func draw_model(packed: PackedScene, views: Array) -> PackedByteArray:
	var pixels := PackedByteArray()
	for view in views:
		var is_in_scene: bool = scene != null and view.in_scene
		var target := scene if is_in_scene else studio
		var place := spot if is_in_scene else Transform3D()
		var holder := Node3D.new()
		holder.add_child(packed.instantiate())
		holder.transform = place.translated_local(-vector(view.origin))
		target.add_child(holder)
		if view.clip != null:
			pose(holder, view.clip, view.time)
		holder.process_mode = Node.PROCESS_MODE_DISABLED
		light_studio(view)
		aim(view, target, place)
		target.size = Vector2i(view.size[0], view.size[1])
		target.transparent_bg = view.mask
		await process_frame  # skeletons and transforms reach the renderer between frames
		target.render_target_update_mode = SubViewport.UPDATE_ONCE
		RenderingServer.force_draw(false)
		var image := target.get_texture().get_image()
		image.convert(Image.FORMAT_RGBA8)
		pixels.append_array(image.get_data())
		holder.free()
	return pixels


func aim(view: Dictionary, target: SubViewport, place: Transform3D) -> void:
	for node in [camera, figure]:
		node.reparent(target, false)
	var eye := Basis(vector(view.axes[0]), vector(view.axes[1]), vector(view.axes[2]))
	camera.transform = place * Transform3D(eye, vector(view.eye))
	camera.set_perspective(rad_to_deg(2 * atan(view.lens)), view.near, view.far)
	camera.environment = environments[view.light] if target == studio else null
	camera.make_current()
	figure.visible = view.figure != null
	if figure.visible:
		var turn := Basis(Vector3.UP, deg_to_rad(view.yaw))
		figure.transform = place * Transform3D(turn, vector(view.figure))


func light_studio(view: Dictionary) -> void:
	var light: Dictionary = job.lights[view.light]
	var has_ground: bool = view.grid > 0
	environments[view.light].background_mode = (
		Environment.BG_SKY if has_ground else Environment.BG_COLOR
	)
	sun.basis = Basis.looking_at(-vector(view.sun))
	sun.light_color = colour(light.sun)
	sun.shadow_enabled = has_ground
	sun.directional_shadow_max_distance = view.reach
	# Compatibility adds a shadowed light after the sRGB curve, which makes it far too bright.
	shadowless.visible = has_ground and renderer() == "Compatibility"
	shadowless.basis = sun.basis
	shadowless.light_color = sun.light_color
	shadowless.light_energy = 0.45
	sun.light_energy = 0.06 if shadowless.visible else 1.0
	fill.basis = Basis.looking_at(-vector(view.fill))
	fill.light_color = colour(light.fill)
	ground.visible = has_ground
	ground.scale = Vector3.ONE * view.far
	ground.position.y = view.ground
	var settings := {
		colour = colour(light.ground),
		shift = Vector2(view.shift[0], view.shift[1]),
		grid = view.grid,
		haze = view.haze,
		opacity = view.opacity,
	}
	for key in settings:
		ground.material_override.set_shader_parameter(key, settings[key])


# Godot changes the punctuation in a clip's name, and takes out "loop" and "cycle".
func pose(model: Node, clip: String, time: float) -> void:
	var noise := RegEx.create_from_string("(?i)loop|cycle|[^\\p{L}\\p{N}]")
	for player in model.find_children("*", "AnimationPlayer", true, false):
		var names: Array = [clip] if player.has_animation(clip) else player.get_animation_list()
		for own in names:
			if noise.sub(own, "", true) == noise.sub(clip, "", true):
				player.play(own)
				player.seek(time, true)
				return
