"""The keys of pipeline.yaml, a topic a file. `pipeline.py` holds the top level.

To add a key, add a line to its section:

    retries: Annotated[Count, Key("How often a failed run is repeated.", raised)] = 0

A section that is hashed into records as it was typed is a TypedDict, so an unset key stays absent.
"""
