"""The folder that holds a student's own copies of the lessons."""

import hashlib
import json
from pathlib import Path

from autograder import lessons
from autograder.problems import Problem
from autograder.saving import save

START = "00_start.ipynb"
_COPIES = ".mrcourse-copies.json"  # a digest of each lesson as it was when it was copied


def default() -> Path:
    return Path.home() / "mapreduce-work" if lessons.INSTALLED else lessons.FOLDER.parent / "work"


def fill(folder: Path) -> list[str]:
    """Copy in the lessons that are missing, and return their names."""
    if folder.exists() and not folder.is_dir():
        raise Problem(f"{folder} is a file. Name a folder for your work.")
    missing = [name for name in lessons.names() if not (folder / f"{name}.ipynb").exists()]
    copies = _copies(folder) | {lesson: _digest(lesson) for lesson in missing}
    save(folder / _COPIES, json.dumps(copies, indent=1).encode())
    for lesson in missing:
        save(folder / f"{lesson}.ipynb", lessons.notebook(lesson).read_bytes())
    if not (folder / START).exists():
        save(folder / START, _start_page())
    return missing


def outdated(folder: Path) -> str:
    """What to say of lessons that have changed since they were copied. Empty if none has."""
    copies = _copies(folder)
    changed = [name for name in lessons.names() if copies.get(name) not in (None, _digest(name))]
    advice = "Yours is untouched. To get the new one too, rename yours and start the course again."
    return f"There is a newer copy of {', '.join(changed)}. {advice}" if changed else ""


def _copies(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / _COPIES).read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        return {}


def _digest(lesson: str) -> str:
    return hashlib.sha256(lessons.notebook(lesson).read_bytes()).hexdigest()


def _start_page() -> bytes:
    import jupytext

    from autograder.authoring.source import KERNEL

    template = Path(__file__).resolve().parent.parent / "templates" / "start.md"
    titles = {name: lessons.title(name).partition(". ") for name in lessons.names()}
    links = (f"{number}. [{text}]({name}.ipynb)" for name, (number, _, text) in titles.items())
    text = template.read_text(encoding="utf-8").replace("LESSONS", "\n".join(links))
    notebook = jupytext.reads(text, "md")
    notebook.metadata = {"kernelspec": KERNEL}
    return str(jupytext.writes(notebook, "ipynb")).encode()
