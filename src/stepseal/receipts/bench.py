"""Old names, until graph/ imports the new ones."""

from stepseal.receipts.campaign import Spread

__all__ = ["Spread"]
