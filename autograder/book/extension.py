"""The Sphinx extension that makes the book work from disk."""

from sphinx.application import Sphinx

from autograder.book.mathematics import write_block, write_inline
from autograder.book.search import write_page_texts


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (write_inline, None), (write_block, None))
    app.connect("builder-inited", _choose_dark_style, priority=0)
    app.connect("build-finished", write_page_texts)


def _choose_dark_style(app: Sphinx) -> None:
    app.config.pygments_dark_style = "github-dark"  # no such setting exists until the theme loads
