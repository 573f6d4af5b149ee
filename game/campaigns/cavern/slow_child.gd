extends SceneTree
## A bake child that stages the real result and then misbehaves, as its first argument says.

const LONGEST_HOLD_MSEC := 120_000


## Makes a baker start this script. "hold" waits until [method release].
static func use(baker: CaveBaker, fault: String) -> void:
	baker.child_arguments = ["--script", "res://campaigns/cavern/slow_child.gd", "--", fault]


static func use_real_child(baker: CaveBaker) -> void:
	baker.child_arguments = CaveBaker.new().child_arguments


static func is_holding(baker: CaveBaker) -> bool:
	return FileAccess.file_exists(_hold_file(baker.child_id))


static func release(baker: CaveBaker) -> void:
	DirAccess.remove_absolute(_hold_file(baker.child_id))


static func _hold_file(process_id: int) -> String:
	return "user://held_%d" % process_id


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	var code := BakeChild.bake_from_arguments()
	match arguments[0]:
		"hold":
			var path := _hold_file(OS.get_process_id())
			FileAccess.open(path, FileAccess.WRITE).close()
			while FileAccess.file_exists(path) and Time.get_ticks_msec() < LONGEST_HOLD_MSEC:
				OS.delay_msec(10)
		"crash":
			OS.kill(OS.get_process_id())
		"truncate":
			FileAccess.open(BakeChild.staged_file(arguments[-2]), FileAccess.READ_WRITE).resize(100)
	quit(code)
