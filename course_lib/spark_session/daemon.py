"""Spark's daemon that forks Python workers, made cheap for small jobs.

Spark starts this module in place of `pyspark.daemon`.
"""

import gc
import importlib
import sys


def main() -> None:
    # Spark puts its core jar on the path. It holds no Python, but each new worker would read
    # its index of some ten thousand entries again.
    for jar in [entry for entry in sys.path if entry.endswith(".jar")]:
        sys.path.remove(jar)
        sys.path_importer_cache.pop(jar, None)

    # Imported once here, the worker's modules come free with every fork.
    gc.disable()
    importlib.import_module("pyspark.worker")
    from pyspark.daemon import manager

    # A worker collects garbage after each task. Frozen objects are left out of that walk.
    gc.freeze()
    gc.enable()
    manager()


if __name__ == "__main__":
    main()
