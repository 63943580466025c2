"""The side that runs student code. It knows no specification, no solution and no points.

This is the only part of `autograder` that a sandbox sees, so it imports nothing from the rest.
"""
