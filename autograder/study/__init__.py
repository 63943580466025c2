"""What a student does outside a lesson: open the course, check a notebook, see their progress."""
