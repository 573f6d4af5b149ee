"""The one way into the game.

`installer` gates models and finds their places (`clashes`). `staging` makes a folder's new state
and gates that copy, and `swap` puts it in whole, or else `journal` file by file. `presence` and
`lookalikes` hold a model against what the game has already, which `pipeline.game` reads.
"""
