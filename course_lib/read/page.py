"""A web page as a job sees it: its visible text and its links."""

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urljoin

_UNSEEN = ["script", "style", "template", "noscript", "iframe", "svg"]
_BLOCKS = (
    "address,article,aside,blockquote,br,button,caption,dd,details,div,dl,dt,fieldset,figcaption,"
    "figure,footer,form,h1,h2,h3,h4,h5,h6,header,hr,legend,li,main,nav,ol,option,p,pre,section,"
    "summary,table,td,textarea,th,ul"
)
_BREAK = "\N{PARAGRAPH SEPARATOR}"


@dataclass(frozen=True, slots=True, repr=False)
class Page:
    """`links` are the distinct absolute addresses of other pages, in the page's order."""

    text: str
    links: tuple[str, ...] = ()
    title: str = ""

    def __repr__(self) -> str:
        return f"<Page {self.title!r}: {len(self.text):,} characters, {len(self.links)} links>"


def from_html(url: str, html: str | bytes) -> Page:
    """The page, with one line of text per block. Bytes are decoded as the page itself declares."""
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(html, encoding=True)
    tree.strip_tags(_UNSEEN, recursive=True)
    title, base = tree.css_first("title"), tree.css_first("base[href]")
    base_url = _resolve(url, base.attributes["href"] or "") if base else url
    targets = (node.attributes["href"] or "" for node in tree.css("a[href], area[href]"))
    # Cells and paragraphs must not run together, while "<b>M</b>ap" stays one word.
    for block in tree.css(_BLOCKS):
        block.insert_before(_BREAK)
        block.insert_after(_BREAK)
    blocks = tree.body.text().split(_BREAK) if tree.body else []
    return Page(
        text="\n".join(filter(None, map(_one_line, blocks))),
        links=_links(url, base_url or url, targets),
        title=_one_line(title.text()) if title else "",
    )


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _links(url: str, base: str, targets: Iterable[str]) -> tuple[str, ...]:
    distinct = dict.fromkeys(target.partition("#")[0].strip() for target in targets)
    absolute = dict.fromkeys(_resolve(base, target) for target in distinct)
    return tuple(link for link in absolute if link.startswith(("http:", "https:")) and link != url)


def _resolve(base: str, target: str) -> str:
    try:
        return urljoin(base, target)
    except ValueError:  # Such as "http://[your site]/": it leads nowhere in a browser either.
        return ""
