"""The JSON Schemas of what users write and store, built as plain dictionaries."""
