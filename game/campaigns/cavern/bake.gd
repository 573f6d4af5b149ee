extends "res://campaigns/campaign.gd"
## The bake's process contract, in the game.

const BakeChecks := preload("res://campaigns/cavern/bake_checks.gd")


func run() -> void:
	var checks := BakeChecks.new(record, "user://")
	await checks.run()
