@tool
class_name BakedCave
extends Resource
## A baked grid, with the request and the kernel that made it.

## A stale asset came from another request or another kernel, and can still be played.
enum Freshness { FRESH, STALE, MISSING, DAMAGED }

@export var grid: CaveGrid
@export var grid_sha256 := ""
@export var request_sha256 := ""
@export var kernel_digest := 0


## From the disk, since a bake may have replaced it. Null if it is missing or damaged.
static func read(path: String) -> BakedCave:
	if not ResourceLoader.exists(path):
		return null
	var asset := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE) as BakedCave
	if asset == null or asset.grid == null or not asset.grid.is_whole():
		return null
	return asset if asset.grid.sha256() == asset.grid_sha256 else null


static func freshness(path: String, request: BakeRequest) -> Freshness:
	var asset := read(path)
	if asset == null:
		return Freshness.DAMAGED if ResourceLoader.exists(path) else Freshness.MISSING
	return Freshness.FRESH if asset.came_from(request.sha256()) else Freshness.STALE


func came_from(request: String) -> bool:
	return request_sha256 == request and kernel_digest == CaveKernel.digest()
