"""What a model is made from: an imported file, or a spec and its kit."""
