"""What a model is made from. Nothing here runs a kit, so the gate can use it.

`imported` finds a model file and all that it references. `specs` reads a spec, `kits` finds and
hashes its kit's files, and `kit_source` reads a kit's imports and tables from its syntax tree.
"""
