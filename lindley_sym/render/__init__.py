"""Proofs and results as text, LaTeX, Markdown, HTML, PDF or JSON."""
