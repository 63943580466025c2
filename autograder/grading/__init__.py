"""Grading a submission: `rebuild` it, run it in a `sandbox`, and judge it outside.

`graded.grade` does all of that for one notebook, and `pool` for a class.
"""
