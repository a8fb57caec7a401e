"""The exercise types. Each builds the probe to run on an answer, and evaluates the resulting observation."""
