"""What the book keeps of a cell's outputs, as plain data that can be stored."""

import re

from nbformat import NotebookNode

WIDGET = "application/vnd.jupyter.widget-view+json"
WITHOUT_SERVER = "In a running notebook, there is an address on your own machine here."
_LOCAL_ADDRESS = re.compile(r"https?://(127\.0\.0\.1|localhost):\d+\S*\s*")

Output = dict[str, str]  # one of "html", "text" and "note", to its content
Shown = list[list[Output]]  # for each cell that has code


def kept(outputs: list[NotebookNode]) -> list[Output]:
    """Standard error is left out: a warning quotes its line of code, which may be a solution's."""
    found: list[Output] = []
    for before, output in zip([{}, *outputs], outputs, strict=False):
        data = output.get("data", {})
        if output.get("name") == "stdout" and before.get("name") == "stdout":
            found[-1]["text"] += output.text  # a kernel sends a stream in arbitrary pieces
        elif output.get("name") == "stdout":
            found.append({"text": output.text})
        elif WIDGET in data:
            found.append({"note": data["text/plain"]})
        elif "text/html" in data:
            found.append({"html": data["text/html"]})
        elif "image/png" in data:
            source = f"data:image/png;base64,{data['image/png'].strip()}"
            found.append({"html": f'<img alt="The picture that this cell draws" src="{source}">'})
        elif "text/plain" in data:
            found.append({"text": data["text/plain"]})
    # A server that the lesson started, such as the Spark UI, is gone when the book is read.
    return [
        {"note": WITHOUT_SERVER} if _LOCAL_ADDRESS.fullmatch(one.get("text", "")) else one
        for one in found
    ]
