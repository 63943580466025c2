"""A student's outputs and Markdown, made safe to show in formgrader and in feedback."""

import base64
import re
from collections.abc import Mapping
from contextlib import suppress
from html import escape
from typing import Any

import nh3

from autograder.runner.shell import MOST_DISPLAYED, MOST_PRINTED

Output = dict[str, Any]

_PICTURE = re.compile(r"data:image/(png|jpeg|gif|svg\+xml);base64,")


def text(value: Any, most: int = 2000) -> str:
    return str(value)[:most].encode(errors="replace").decode()


def printed(content: str) -> Output:
    return {"output_type": "stream", "name": "stdout", "text": content}


def displayed(data: Mapping[str, str]) -> Output:
    return {"output_type": "display_data", "data": dict(data), "metadata": {}}


def error(name: str, message: str) -> Output:
    return {"output_type": "error", "ename": name, "evalue": message, "traceback": [message]}


def of_reply(reply: Mapping[str, Any]) -> list[Output]:
    """What a cell printed and displayed. The runner's own cuts are not relied on."""
    found = [printed(text(reply["printed"], MOST_PRINTED))] if reply.get("printed") else []
    room = MOST_DISPLAYED
    with suppress(AttributeError, KeyError, TypeError, ValueError):
        for shown in reply["displayed"]:
            data = {"text/plain": text(shown.get("text/plain", ""), MOST_PRINTED)}
            if "text/html" in shown and not re.search("<script", shown["text/html"], re.I):
                data["text/html"] = cleaned(text(shown["text/html"], MOST_DISPLAYED))
            elif "text/html" in shown:
                data["text/plain"] = text(shown["text/html"], MOST_PRINTED)
            for kind in sorted(shown.keys() & {"image/png", "image/jpeg"}):
                data[kind] = base64.b64encode(base64.b64decode(shown[kind])).decode()
            if (room := room - sum(map(len, data.values()))) < 0:
                break
            found.append(displayed(data))
    if reply.get("cut") or room < 0 or len(str(reply.get("printed"))) > MOST_PRINTED:
        found.append(printed("\n[The rest of this cell's output was cut.]\n"))
    return found


def cleaned(html: str) -> str:
    """Without scripts, styles, or anything that is fetched from the network."""

    def allowed(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "src":
            return value if _PICTURE.match(value) else None
        linked = attribute != "href" or value.startswith(("https://", "http://"))
        return value if linked else None

    return nh3.clean(html, attribute_filter=allowed, url_schemes={"data", "http", "https"})


def markdown(source: str, attachments: Mapping[str, Any]) -> str:
    """Markdown as one line of HTML, which no later Markdown pass changes. Tags stay text."""
    from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

    renderer = IPythonRenderer(
        escape=True, exclude_anchor_links=True, attachments=dict(attachments)
    )
    try:
        page = cleaned(MarkdownWithMath(renderer=renderer).render(source))
    except Exception:  # such as a picture that names a missing attachment
        page = f"<pre>{escape(source)}</pre>"
    return "<div>" + re.sub(r"\r\n|[\r\n]", "&#10;", page.strip()) + "</div>"
