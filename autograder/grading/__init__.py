"""Grading a submission: `rebuild` it, run it in a `sandbox`, judge it outside, and record it.

`classroom` does that for `mrcourse grade`, and `preprocessors` for nbgrader's own commands.
"""
