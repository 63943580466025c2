"""Formulas as MathML, which a browser sets with no script and no network."""

import re

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.writers.html5 import HTML5Translator

# Where the converter's markup is spaced otherwise than TeX would do it.
_SPACING = {
    "<mo>&#x0002F;</mo>": '<mo lspace="0" rspace="0">/</mo>',
    "(&#x00028;</mo>|&#x0003D;</mo>)<mo>&#x02212;": r'\1<mo form="prefix">&#x02212;',
    "<mi>ln</mi>(?=<m[in]>)": '<mi>ln</mi><mspace width="0.17em"/>',
}


def mathml(tex: str, display: str = "inline") -> str:
    markup: str = convert(tex, display=display)
    for pattern, mended in _SPACING.items():
        markup = re.sub(pattern, mended, markup)
    return markup


def write_inline(writer: HTML5Translator, node: nodes.math) -> None:
    writer.body.append(mathml(node.astext()))
    raise nodes.SkipNode


def write_block(writer: HTML5Translator, node: nodes.math_block) -> None:
    writer.body.append(mathml(node.astext(), "block"))
    raise nodes.SkipNode
