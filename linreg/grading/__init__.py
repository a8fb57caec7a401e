"""Run submissions in the sandbox, and produce a result for each exercise."""
