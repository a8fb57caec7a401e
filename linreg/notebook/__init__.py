"""Read notebooks and scripts, and analyse their statements. Nothing in this package runs a student's code."""
