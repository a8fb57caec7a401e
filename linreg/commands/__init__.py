"""One module for each use case: grade, progress, verify and refresh."""
