"""The text that search results quote. `templates/search.html` hands it to Sphinx's search."""

import json
from html import escape
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx


def write_page_texts(app: Sphinx, error: Exception | None) -> None:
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
