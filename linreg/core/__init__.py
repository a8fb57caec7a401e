"""The types that every exercise shares: exercise, test case, verdict and comparison."""
