"""Create a student's directory (a workspace), and update it to the newest edition without losing their work."""
