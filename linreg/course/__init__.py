"""Load a course, and generate its student edition."""
