extends "res://campaigns/campaign.gd"
## Each bad argument to BunnyField gets its code and changes nothing.

const REFUSALS: Array[Array] = [
	[1, &"spawn", 0, 1],
	[1, &"spawn", 1_000_001, 1],
	[2, &"retune", -0.5, 0],
	[2, &"retune", 16.5, 0],
	[2, &"retune", NAN, 0],
	[3, &"retune", 2, -INF],
	[3, &"retune", 2, NAN],
	[4, &"spawn", 5, -1],
	[4, &"spawn", 5, 1 << 32],
	[5, &"advance_one", -1, Vector2.ZERO],
	[5, &"advance_one", 9, Vector2.ZERO],
	[5, &"advance_one", 0, Vector2(0, NAN)],
]


func run() -> void:
	var field: RefCounted = Native.create(&"BunnyField")
	var twin: RefCounted = Native.create(&"BunnyField")
	require(field.advance().is_empty(), "a field with no bunnies gave instances")
	for each in [field, twin]:
		each.spawn(9, 1)
		each.retune(1, 750)
	var bytes := Native.live_bytes()
	for refusal in REFUSALS:
		field.callv(refusal[1], refusal.slice(2))
		var error: int = field.last_error()
		require(error == refusal[0], "%s gave error %d, not %d" % [refusal[1], error, refusal[0]])
		require(field.advance() == twin.advance(), "a refusal changed state")
	field.spawn(9, 2)
	require(Native.live_bytes() == bytes, "a new population did not release the old one")
	results.refusals = REFUSALS.size()
