extends Node3D
## The camp's sky, sun and ground. It holds no model, so `engine.scene` can draw sheets in it.

## 0 is noon and 1 is midnight.
@export_range(0, 1) var night := 0.0:
	set(value):
		night = value
		if is_node_ready():
			_shine()
@export var zenith: Gradient
@export var horizon: Gradient
@export var ambient: Gradient
@export var sunlight: Gradient


func _ready() -> void:
	_shine()


func _shine() -> void:
	var environment: Environment = $Sky.environment
	var sky: ProceduralSkyMaterial = environment.sky.sky_material
	sky.sky_top_color = zenith.sample(night)
	sky.sky_horizon_color = horizon.sample(night)
	sky.ground_horizon_color = sky.sky_horizon_color
	sky.ground_bottom_color = sky.sky_horizon_color
	environment.fog_light_color = sky.sky_horizon_color
	environment.ambient_light_color = ambient.sample(night)
	$Sun.light_color = sunlight.sample(night)
