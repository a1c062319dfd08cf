"""Normal, beta, gamma and Student tails with proved error bounds."""
