"""The papers as proofs."""
