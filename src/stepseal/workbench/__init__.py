"""`stepseal workbench`: a local web page with the kits' sliders and the review desk."""
