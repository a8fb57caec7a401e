"""Export a lesson as a handout: one notebook that bundles its checks, helpers and data in a cell."""
