class_name BakePlay
extends Node
## `-- --lab=cavern --play-baked` checks the committed cave, plays it to its exit and quits. It is
## how an exported game, which runs no outside script, shows that it works.

var _game: Expedition


static func is_wanted() -> bool:
	return "--play-baked" in OS.get_cmdline_user_args()


func _init(game: Expedition) -> void:
	_game = game


func _ready() -> void:
	var fault := await _play()
	if fault:
		print("BAKE_PLAY_FAIL ", fault)
	else:
		var profile := "debug" if OS.is_debug_build() else "release"
		var facts := [_game.cave.grid.sha256(), _game.quest.marker_count, profile]
		print("BAKE_PLAY_PASS cave=%s markers=%d profile=%s" % facts)
	get_tree().quit(1 if fault else 0)


## Returns what went wrong, or an empty string.
func _play() -> String:
	var request: BakeRequest = load(BakeRequest.COMMITTED)
	var freshness := BakedCave.freshness(CaveSupply.COMMITTED_ASSET, request)
	if freshness != BakedCave.Freshness.FRESH:
		return "the baked cave is " + BakedCave.Freshness.find_key(freshness).to_lower()
	_game.supply.load_baked()
	await _game.installed
	var mask := request.mask
	var expected := CaveOracle.process_mask(
		mask.cells, mask.width, mask.height, request.smoothing_steps, request.minimum_region_size
	)
	if _game.cave.grid.cells != expected.bytes:
		return "the baked cave differs from the oracle"
	if _game.quest.marker_count == 0:
		return "no marker was placed"
	var pilot := CaveAutopilot.new(_game)
	return "" if await pilot.finish() else "the exit was not reached"
