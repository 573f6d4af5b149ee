@tool
class_name Native
extends Object
## The way into the native library, which is built by `uv run doit native` and may be missing.
##
## No script or scene names a native class as a type, so that they all load without it.

const MISSING_SCENE := "res://shared/missing_library.tscn"


static func is_loaded() -> bool:
	return ClassDB.class_exists(&"NativeHost")


## Call this first in a lab's [code]_ready[/code]. Without the library it stops the lab, shows what
## to run, and returns false.
static func require(lab: Node) -> bool:
	if not is_loaded():
		lab.process_mode = Node.PROCESS_MODE_DISABLED
		lab.get_tree().change_scene_to_file.call_deferred(MISSING_SCENE)
	return is_loaded()


static func create(native_class: StringName) -> Object:
	return ClassDB.instantiate(native_class)


## How many objects of the library's classes exist.
static func live_owners() -> int:
	return ClassDB.class_call_static(&"NativeHost", &"live_owners")


static func live_bytes() -> int:
	return ClassDB.class_call_static(&"NativeHost", &"live_bytes")


## Part of the hash of what the loaded library was built from.
static func build_id() -> int:
	return ClassDB.class_call_static(&"NativeHost", &"build_id")
