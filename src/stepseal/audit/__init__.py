"""What is in the game, and what has been loosened since a commit.

`game.py` judges every model file, and `adopt.py` lists those from before the gate as legacy.
`coverage.py` finds baked meshes and unused models.
`loosenings.py` compares two versions of the project (`versions.py`) by the directions that the keys
declare in policy/sections/. `allowances.py` holds an owner's signed approvals of what it finds.
"""
