"""One module of exercises for each lesson, named `lesson_` and the notebook's stem."""
