@tool
class_name CaveKernel
extends Node
## Owns one native CavernGenerator, and calls it with the game's types. A refused call returns null.

enum Refusal {
	NONE,
	DIMENSIONS,
	SMOOTHING,
	MINIMUM_REGION,
	FILL,
	SEED,
	WORKSPACE,
	VALIDATION,
	MASK_SIZE,
	MASK_CELL,
	SIZE_MISMATCH,
	CAPACITY,
	CELL_SIZE,
	NO_GRID,
}

## Null without the library.
var generator: Node


func _init() -> void:
	if Native.is_loaded():
		generator = Native.create(&"CavernGenerator")
		add_child(generator)


## Of the kernel's source; 0 without the library.
static func digest() -> int:
	var kernel := CaveKernel.new()
	var value: int = kernel.generator.kernel_digest() if kernel.generator else 0
	kernel.free()
	return value


static func describe(error: int) -> String:
	return "error %d, %s" % [error, str(Refusal.find_key(error)).to_lower().replace("_", " ")]


func last_error() -> int:
	return generator.last_error()


func generate(settings: CaveSettings) -> CaveGrid:
	var cells: PackedByteArray = generator.callv(&"generate", settings.arguments())
	return null if last_error() else CaveGrid.of(cells, settings.width, settings.height)


func refine(mask: CaveGrid, steps: int, minimum: int) -> CaveGrid:
	var cells: PackedByteArray = generator.process_mask(
		mask.cells, mask.width, mask.height, steps, minimum
	)
	return null if last_error() else CaveGrid.of(cells, mask.width, mask.height)


## Makes [method classify] read exactly this grid. Returns its identity, or 0 if it is refused.
func accept(grid: CaveGrid) -> int:
	return generator.accept_grid(grid.cells, grid.width, grid.height)


## For each world position, 255 if a square of that radius lies on floor, and otherwise 0.
func classify(points: PackedVector2Array, radius: float, origin: Vector2) -> PackedByteArray:
	return generator.callv(&"classify_positions", classify_arguments(points, radius, origin))


## The kernel and the oracle work on the floor plane of a 3D world.
static func classify_arguments(points: PackedVector2Array, radius: float, origin: Vector2) -> Array:
	var positions := PackedVector3Array()
	var radii := PackedFloat32Array()
	for point in points:
		positions.append(Vector3(point.x, 0, point.y))
		radii.append(radius)
	return [positions, radii, Vector3(origin.x, 0, origin.y), float(CaveGrid.CELL_SIZE)]
