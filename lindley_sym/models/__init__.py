"""Likelihoods, priors, tests and posteriors as expressions."""
