"""Render grading results as HTML, CSV, LMS imports and terminal output, independently of how code was run."""
