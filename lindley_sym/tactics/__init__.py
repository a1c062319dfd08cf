"""Calculation chains and search. Untrusted: it only proposes steps to the kernel."""
