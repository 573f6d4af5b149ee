"""What the game holds today, for the steps that depend on it. Nothing here installs.

`installed` finds the records in the game, `legacy` the models that have none, and `layout` the
place where a model goes.
"""
