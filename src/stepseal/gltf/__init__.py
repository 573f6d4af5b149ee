"""Reading, counting, validating and writing glTF 2.0. Nothing here fetches a URL."""
