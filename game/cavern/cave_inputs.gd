@tool
class_name CaveInputs
extends Resource
## What Save inputs keeps for the next session.

const PATH := "user://cave_inputs.tres"

@export var mask: CaveGrid
@export var candidates := PackedVector2Array()
@export var scenario := Cave.Source.GENERATED


## Null if there is no such file, or it is damaged.
static func read(path: String) -> CaveInputs:
	if not FileAccess.file_exists(path):
		return null
	var inputs := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE) as CaveInputs
	if inputs and (inputs.mask == null or inputs.mask.is_whole()):
		return inputs
	push_warning("%s is damaged, so it is not used; Save inputs replaces it" % path)
	return null


## Through a rename, so that a failed save leaves the last one whole.
func write(path: String) -> Error:
	var staged := path.get_basename() + ".new.tres"
	var error := ResourceSaver.save(self, staged)
	return error if error else DirAccess.rename_absolute(staged, path)
