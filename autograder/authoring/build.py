"""Writing the student notebooks."""

import nbformat

from autograder import lessons
from autograder.authoring.blanking import blank
from autograder.authoring.source import solved


def student_text(lesson: str) -> str:
    return f"{nbformat.writes(blank(solved(lesson)))}\n"


def build(lesson: str) -> bool:
    """Bring a student notebook up to date. Returns whether it has changed."""
    file, text = lessons.notebook(lesson), student_text(lesson)
    if file.exists() and file.read_text(encoding="utf-8") == text:
        return False
    file.write_text(text, encoding="utf-8", newline="\n")
    return True
