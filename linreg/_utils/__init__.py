"""File, text and garbage-collection utilities that do not depend on the course."""
