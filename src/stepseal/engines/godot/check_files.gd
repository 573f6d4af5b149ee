# Loads each of a Godot 4 project's scripts, or each imported asset, and writes JUnit XML.
# Add-ons are left out: they hold scripts that compile only in the editor, or only with C#.
# Its arguments, after --: "scripts" or "assets", then the report's path.
extends SceneTree


# Not _init: scripts that name an autoload compile only once the autoloads are known.
func _initialize() -> void:
	var arguments: PackedStringArray = OS.get_cmdline_user_args()
	var cases: PackedStringArray = []
	var paths: PackedStringArray = _files("res://")
	if arguments[0] == "assets":
		cases.append(_case("project.godot", ""))  # a game may have no assets yet
	for path: String in paths:
		if arguments[0] == "assets" and path.ends_with(".import"):
			var asset: String = path.trim_suffix(".import")
			if FileAccess.file_exists(asset):
				cases.append(_case(asset, _asset_fault(asset)))
		elif arguments[0] == "scripts" and path.ends_with(".gd"):
			cases.append(_case(path, _script_fault(path)))
	var report: FileAccess = FileAccess.open(arguments[1], FileAccess.WRITE)
	report.store_string("<testsuite>\n%s\n</testsuite>\n" % "\n".join(cases))
	report.close()
	quit()


func _files(folder: String) -> PackedStringArray:
	var found: PackedStringArray = []
	for file: String in DirAccess.get_files_at(folder):
		if not file.begins_with("."):
			found.append(folder.path_join(file))
	for each: String in DirAccess.get_directories_at(folder):
		var inner: String = folder.path_join(each)
		var ignored: bool = FileAccess.file_exists(inner.path_join(".gdignore"))
		var other_game: bool = FileAccess.file_exists(inner.path_join("project.godot"))
		if not (each.begins_with(".") or ignored or other_game or inner == "res://addons"):
			found.append_array(_files(inner))
	return found


func _script_fault(path: String) -> String:
	# A script that doesn't compile still loads.
	var script: GDScript = load(path) as GDScript
	if script == null or script.get_instance_base_type() == &"":
		return "it does not compile"
	var is_abstract: bool = script.has_method("is_abstract") and script.call("is_abstract")
	return "" if script.can_instantiate() or is_abstract else "it does not compile"


func _asset_fault(path: String) -> String:
	var sidecar: ConfigFile = ConfigFile.new()
	if sidecar.load(path + ".import") != OK:
		return "its .import file can't be read"
	if sidecar.get_value("remap", "importer", "") in ["keep", "skip"]:
		return ""
	if not sidecar.get_value("remap", "valid", true):
		return "Godot could not import it"
	# Some importers, such as that of translations, make only other files.
	if not sidecar.has_section_key("remap", "type") or sidecar.has_section_key("deps", "files"):
		if not ResourceLoader.exists(path) or path.get_extension() == "csv":
			return ""
	return "it was imported, and does not load" if load(path) == null else ""


func _case(path: String, fault: String) -> String:
	var failure: String = '<failure message="%s"/>' % fault.xml_escape(true) if fault else ""
	var shown: String = path.trim_prefix("res://").xml_escape(true)
	return '<testcase name="%s">%s</testcase>' % [shown, failure]
