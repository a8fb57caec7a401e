"""Run an answer and record its behaviour as plain data. This runs in the answer's process, with no expected values."""
