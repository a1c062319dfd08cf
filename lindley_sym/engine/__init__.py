"""Decisions on a user's own model or chain of steps."""
