"""Now in `pipeline.game.layout`."""

from stepseal.pipeline.game.layout import Layout

__all__ = ["Layout"]
