"""`stepseal workbench`: a local web page with the kits' sliders and the review desk.

`server` listens and checks access, `routes` maps each URL to a call, and `parameters` checks what
was sent. `sliders` and `desk` serve the two tabs, whose page is in static/. Kits and the `painter`
run in `workers`. `drafts` caches what kits built, and `workspace` saves specs, picks and presets.
"""
