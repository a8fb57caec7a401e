"""Run a student's code in a separate process, and return plain data that describes what it did."""
