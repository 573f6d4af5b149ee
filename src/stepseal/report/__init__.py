"""`stepseal report`: the project's standing as one HTML file, and as a short Markdown summary."""
