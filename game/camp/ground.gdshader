// Grass, with bare earth round the fire and along the path to the arch.
shader_type spatial;
render_mode specular_disabled;

uniform vec3 grass : source_color = vec3(0.33, 0.48, 0.24);
uniform vec3 earth : source_color = vec3(0.52, 0.42, 0.29);

varying vec2 place;

void vertex() {
	place = VERTEX.xz;
}

void fragment() {
	float ripple = sin(place.x * 1.3 + sin(place.y * 1.7)) * sin(place.y * 1.1 + place.x * 0.4);
	float from_path = abs(place.x) - 1.2 + max(place.y, 0.0);
	float edge = min(length(place) - 5.2, from_path) + ripple * 0.3;
	ALBEDO = mix(earth, grass, smoothstep(-0.15, 0.15, edge)) * (1.0 + ripple * 0.04);
}
