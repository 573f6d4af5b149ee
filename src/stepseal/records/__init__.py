"""What is stored beside a model: its record, its entries, its manifest and its reviews.

These modules define the formats and parse them. They judge nothing: `gate` does that.
"""
