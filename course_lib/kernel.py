"""Telling a notebook from a terminal, without the cost of importing IPython."""

import sys


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")
