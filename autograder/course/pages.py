"""Filling in the HTML templates. Every value is escaped, and the pages load nothing."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined


@cache
def _environment() -> Environment:
    loader = FileSystemLoader(Path(__file__).resolve().parent.parent / "templates")
    found = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    found.filters["points"] = lambda number: f"{round(number, 2):g}"
    return found


def page(template: str, **values: Any) -> bytes:
    return _environment().get_template(template).render(values).encode(errors="replace")
