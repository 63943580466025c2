"""The pages around the lessons: the landing page, the sheet, the glossary and the credits."""

import re
from pathlib import Path

from jinja2 import StrictUndefined, Template

from autograder.book.course_map import course_map
from course_lib import datasets

PAGES = Path(__file__).parent / "pages"


def front_matter(chosen: list[str], solutions: bool) -> dict[str, str]:
    """Markdown by page name, for a book of the `chosen` lessons."""
    facts = {
        "lessons": chosen,
        "solutions": solutions,
        "map": course_map(chosen),
        "notices": _data_notices(),
        "python_licence": (datasets.FOLDER / "LICENSE-python.txt").read_text(encoding="utf-8"),
    }
    texts = {file.stem: file.read_text(encoding="utf-8") for file in sorted(PAGES.glob("*.md"))}
    return {
        name: Template(text, undefined=StrictUndefined).render(facts)
        for name, text in texts.items()
    }


def _data_notices() -> str:
    """The sections of the data's README that state a licence, one level down."""
    readme = (datasets.FOLDER / "README.md").read_text(encoding="utf-8")
    sections = [f"### {one}" for one in re.split("(?m)^## ", readme) if "**Licence.**" in one]
    return "".join(sections).replace("(LICENSE-python.txt)", "(python_licence.md)")
