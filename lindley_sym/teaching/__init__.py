"""Worksheets, the book and the interactive page."""
