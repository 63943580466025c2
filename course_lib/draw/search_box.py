"""A text box that runs a search, with its results underneath."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from course_lib.draw.table import Table, table
from course_lib.plurals import counted

WITHOUT_WIDGETS = "In a running notebook, there is a search box here."


@dataclass(frozen=True)
class SearchBox:
    """As the last expression of a cell, it shows the box and the results of its first query."""

    search: Callable[[str], Iterable[Any]]
    query: str
    columns: Sequence[str] | None
    limit: int

    def results(self, query: str) -> Table:
        rows = list(self.search(query))
        title = f"{counted(len(rows), 'result')} for “{query}”"
        return table(rows, self.columns, title=title, limit=self.limit)

    def _ipython_display_(self) -> None:
        import ipywidgets
        from IPython import display as ipython

        display: Any = ipython.display
        first = self.results(self.query)
        box = ipywidgets.Text(self.query, description="Search", continuous_update=False)
        display({**box._repr_mimebundle_(), "text/plain": WITHOUT_WIDGETS}, raw=True)
        # The results are an ordinary output and no widget, so a saved or static page has them too.
        shown = display(first, display_id=True)

        def refresh(change: Any) -> None:
            try:
                shown.update(self.results(change.new))
            except Exception as error:  # raised from a widget, it would reach only the log
                lines = f"{type(error).__name__}: {error}".splitlines()
                shown.update(table(lines, title=f"The search for “{change.new}” failed"))

        box.observe(refresh, "value")


def search_box(
    search: Callable[[str], Iterable[Any]],
    query: str = "",
    columns: Sequence[str] | None = None,
    *,
    limit: int = 10,
) -> SearchBox:
    """A box that starts with `query`. Enter calls `search(text)`, which gives a table's rows."""
    if not callable(search):
        raise TypeError(
            f"draw.search_box needs a function from a query to rows, not a {type(search).__name__}."
        )
    return SearchBox(search, query, columns, limit)
