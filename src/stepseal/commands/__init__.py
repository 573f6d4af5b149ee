"""Test tiers, the guard on user folders, and receipts."""
