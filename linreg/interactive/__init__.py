"""What runs in a student's own kernel: `check`, `hint` and the IPython extension."""
