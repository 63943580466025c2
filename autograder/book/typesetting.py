"""Markdown pages as a site, by Sphinx."""

import re
import sys
from collections.abc import Collection
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace, patch_docutils

HERE = Path(__file__).parent
TITLE = "MapReduce and Spark algorithm design"
SETTINGS = {
    "project": TITLE,
    "extensions": ["myst_parser", "autograder.book.extension"],
    "templates_path": [str(HERE / "templates")],
    "myst_enable_extensions": ["dollarmath"],
    "myst_disable_syntax": ["myst_line_comment"],  # in a notebook, a line may start with %
    "highlight_language": "none",
    "html_theme": "furo",
    "html_title": TITLE,
    "html_static_path": [str(HERE / "static")],
    "html_css_files": ["book.css"],
    "html_favicon": str(HERE / "static" / "icon.svg"),
    "html_math_renderer": "mathml",
    "html_copy_source": False,
    "html_use_index": False,
    "html_show_copyright": False,
    "html_show_sphinx": False,
}
_LESSON_LINK = re.compile(r"\[([^\[\]]*)\]\((\d\w*)\.ipynb(?:#[^)]*)?\)")


def typeset(pages: dict[str, str], scratch: Path) -> Path:
    """Returns the site's folder. Sources and Sphinx's own files stay beside it, in `scratch`."""
    source, site = scratch / "source", scratch / "site"
    source.mkdir()
    for name, text in pages.items():
        (source / f"{name}.md").write_text(relinked(text, pages), encoding="utf-8")
    with patch_docutils(), docutils_namespace():
        places = source, None, site, scratch / "doctrees"
        Sphinx(*places, "html", dict(SETTINGS), status=None, warning=sys.stderr).build()
    return site


def relinked(text: str, pages: Collection[str]) -> str:
    """A link to a notebook leads to its page, or is plain text if the book has no such page."""
    return _LESSON_LINK.sub(lambda m: f"[{m[1]}]({m[2]}.md)" if m[2] in pages else m[1], text)
