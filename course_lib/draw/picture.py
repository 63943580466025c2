"""A finished drawing, and how a notebook shows it."""

import base64
import html
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

# On a phone a wide picture scrolls sideways rather than shrink its text below legibility.
NARROWEST = 620


@dataclass(frozen=True)
class Picture:
    """A self-contained SVG document. As the last expression of a cell, it shows itself."""

    svg: str = field(repr=False)
    title: str
    width: int
    height: int

    @property
    def html(self) -> str:
        """The picture as an `<img>`, for use inside a page."""
        data = base64.b64encode(self.svg.encode()).decode()
        floor = f"min-width:{NARROWEST}px;" if self.width > NARROWEST else ""
        return (
            f'<div style="overflow-x:auto"><img src="data:image/svg+xml;base64,{data}" '
            f'alt="{html.escape(self.title)}" width="{self.width}" '
            f'style="{floor}max-width:100%;height:auto"></div>'
        )

    def save(self, path: str | PathLike[str]) -> None:
        """Write the picture as an SVG file."""
        if Path(path).suffix.lower() != ".svg":
            raise ValueError(f"A picture is saved as SVG: end the name {str(path)!r} in '.svg'.")
        Path(path).write_bytes(self.svg.encode())

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str:
        # JupyterLab shows no SVG output in an untrusted notebook, but it keeps an <img>.
        return self.html
