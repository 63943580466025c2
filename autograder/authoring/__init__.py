"""From a lesson's one source to the instructor's notebook, the student's, and the book."""
