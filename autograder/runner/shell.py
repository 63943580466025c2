"""Running a notebook's cells as a kernel would, without the cost of one."""

import ast
import io
import traceback
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.runner.plain import plain

MOST_PRINTED = 20_000  # characters, in one cell
MOST_DISPLAYED = 2_000_000
_KINDS = ("text/plain", "text/html", "image/png", "image/jpeg")


class Console(io.TextIOBase):
    """Keeps the start of what a cell prints and displays."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.text, self.cut, self.size = "", False, 0
        self.displayed: list[dict[str, str]] = []

    def write(self, text: str) -> int:
        room = MOST_PRINTED - len(self.text)
        self.text += text[:room]
        self.cut |= len(text) > room
        return len(text)

    def display(self, data: dict[str, Any]) -> None:
        kept = {
            kind: b64encode(item).decode() if isinstance(item, bytes) else str(item)
            for kind, item in data.items()
            if kind in _KINDS
        }
        self.size += 1000 + sum(map(len, kept.values()))
        if self.size <= MOST_DISPLAYED:
            self.displayed.append(kept)
        else:
            self.cut = True


_console = Console()


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, *_: Any, **__: Any) -> None:
        _console.display(data)


class _LastValue(DisplayHook):
    def write_output_prompt(self) -> None:
        """A notebook draws its own."""

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        _console.display(format_dict)


class _Shell(InteractiveShell):
    def enable_gui(self, gui: Any = None) -> None:
        """`%matplotlib inline` asks for this. There is no screen."""

    def ask_exit(self) -> None:
        """`exit()` in a scratch cell must not end the grading."""

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """The error goes into the reply instead."""

    showsyntaxerror = showindentationerror = showtraceback


class Notebook:
    """The state that a notebook's cells build up."""

    def __init__(self) -> None:
        config = Config({"HistoryManager": {"enabled": False}})
        self._shell = _Shell.instance(
            config=config, displayhook_class=_LastValue, display_pub_class=_Publisher
        )
        self.names: dict[str, Any] = self._shell.user_ns

    def run_cell(self, source: str) -> dict[str, Any]:
        with _captured() as reply:
            self._shell.run_cell(source, store_history=True).raise_error()  # type: ignore[no-untyped-call]
        return reply

    def run_test(self, source: str) -> dict[str, Any]:
        """An instructor's code goes around IPython, whose hooks an earlier cell can change."""
        with _captured() as reply:
            tree = ast.parse(source)
            last = tree.body[-1] if tree.body else None
            if isinstance(last, ast.Expr):
                tree.body.pop()
            exec(compile(tree, "<test>", "exec"), self.names)
            if isinstance(last, ast.Expr):
                value = eval(compile(ast.Expression(last.value), "<test>", "eval"), self.names)
                value = plain(value) if hasattr(value, "__float__") else None
                reply["value"] = value if isinstance(value, int | float) else None
        return reply


@contextmanager
def _captured() -> Iterator[dict[str, Any]]:
    reply: dict[str, Any] = {}
    _console.clear()
    try:
        with redirect_stdout(_console), redirect_stderr(_console):
            yield reply
    except BaseException as error:
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == "<test>"]
        text = "".join(traceback.format_exception_only(error)).strip()
        reply.update(error=type(error).__name__, message=text[:2000], line=(lines or [0])[0])
    reply.update(printed=_console.text, displayed=_console.displayed, cut=_console.cut)
