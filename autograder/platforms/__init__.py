"""Submissions in from Canvas and Moodle, and grades back out."""
