"""Build the files that import scores and feedback into Canvas and Moodle."""
