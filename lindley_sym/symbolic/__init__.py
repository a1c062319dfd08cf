"""The vocabulary of formulas: its SymPy functions, its parser and its evaluation."""
