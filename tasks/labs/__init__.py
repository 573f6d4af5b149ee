"""What the lab workloads share. See docs/sample-game.md.

`project` keeps an imported copy of game/ with the native library, and plants a negative control's
fault in a run's own copy. `campaign` runs a script of game/campaigns there and judges how it ended.
"""
