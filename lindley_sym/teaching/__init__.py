"""The book and the interactive page."""
