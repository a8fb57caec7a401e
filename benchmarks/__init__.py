"""Measure speed, memory and accuracy. Run `python -m benchmarks` from the root of the checkout."""
