"""What the game holds today, for the steps that depend on it. Nothing here installs.

`installed` finds the records in the game, `legacy` the models that have none, and `layout` the
place where a model goes. `versions` finds what a model would take the place of, and `old_files`
its bytes. `changes` says what differs, and `mentions` where the game uses a name that is lost.
"""
