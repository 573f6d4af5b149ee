"""What is stored beside a model: its record, the record's entries, and its manifest.

These modules define the formats and parse them. They judge nothing: `gate` does that.
"""
