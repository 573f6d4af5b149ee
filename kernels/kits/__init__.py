"""The sample project's kits. A file whose name starts with _ is a helper, not a kit."""
