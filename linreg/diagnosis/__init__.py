"""Diagnosis of a wrong answer: find the mistake that explains its results, and describe it to the student."""
