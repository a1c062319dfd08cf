"""Simulations, figures and the check of printed numbers."""
