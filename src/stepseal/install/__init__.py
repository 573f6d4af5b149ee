"""The one way into the game.

`installer` gates models and finds their places (`layout`, `clashes`). `staging` makes a folder's
new state and gates that copy, and `swap` puts it in whole. `installed`, `presence`, `legacy` and
`lookalikes` describe what the game holds already.
"""
