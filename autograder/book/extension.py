"""What Sphinx needs to work from disk: mathematics as MathML, and text for search results."""

import json
from html import escape
from pathlib import Path

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (_inline_math, None), (_display_math, None))
    app.connect("builder-inited", _choose_dark_style, priority=0)
    app.connect("build-finished", _write_page_texts)


def _choose_dark_style(app: Sphinx) -> None:
    app.config.pygments_dark_style = "github-dark"  # no such setting exists until the theme loads


def _inline_math(writer: HTML5Translator, node: nodes.math) -> None:
    writer.body.append(convert(node.astext()))
    raise nodes.SkipNode


def _display_math(writer: HTML5Translator, node: nodes.math_block) -> None:
    writer.body.append(convert(node.astext(), display="block"))
    raise nodes.SkipNode


def _write_page_texts(app: Sphinx, error: Exception | None) -> None:
    """Sphinx's search fetches a page to quote from it, which a browser forbids from disk."""
    if error is None:
        texts = {
            f"{name}.html": f'<div role="main">{_text(app.env.get_doctree(name))}</div>'
            for name in sorted(app.env.found_docs)
        }
        script = f"const PAGE_TEXTS = {json.dumps(texts)};\n"
        Path(app.outdir, "_static", "page_texts.js").write_text(script, encoding="utf-8")


def _text(node: nodes.Node) -> str:
    if not isinstance(node, nodes.Element):
        return escape(node.astext())
    if isinstance(node, nodes.raw | nodes.title) or "no-search" in node["classes"]:
        return ""
    inner = "".join(map(_text, node.children))
    if isinstance(node, nodes.section):
        return f'<section id="{node["ids"][0]}">{inner}</section>'
    if isinstance(node, nodes.definition_list_item):  # a result may lead to one glossary entry
        term = next(node.findall(nodes.term))
        return f'<section id="{term["ids"][0]}">{inner}</section>'
    if isinstance(node, nodes.term):
        return f"{inner}: "
    return inner if isinstance(node, nodes.Inline) else f"{inner} "
