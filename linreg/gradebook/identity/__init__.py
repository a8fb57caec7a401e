"""Decide which student each submission, roster entry and LMS row belongs to."""
