"""Results on disk as Hadoop leaves them: a folder of `part-NNNNN` files and a `_SUCCESS` mark."""

import json
import os
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any

from course_lib.errors import brief
from course_lib.job import Pair


def write_parts(parts: Sequence[Iterable[Pair]], folder: Path) -> None:
    """Each line is a key, a tab and a value, both as JSON, which is what mrjob reads and writes."""
    _must_be_new(folder)
    encode = json.JSONEncoder(ensure_ascii=False, default=_jsonable).encode
    draft = folder.with_name(f".{folder.name}.{os.urandom(4).hex()}")
    draft.mkdir(parents=True)
    try:
        for number, part in enumerate(parts):
            # Half a surrogate pair has no UTF-8, but its backslash escape is JSON.
            path = draft / f"part-{number:05}"
            with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
                for key, value in part:
                    try:
                        file.write(f"{encode(key)}\t{encode(value)}\n")
                    except TypeError as error:
                        raise TypeError(f"{brief((key, value))} is not JSON: {error}") from None
        (draft / "_SUCCESS").touch()
        _must_be_new(folder)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _must_be_new(folder: Path) -> None:
    if os.path.lexists(folder):
        raise FileExistsError(f"{folder} exists already. Remove it, or choose a new folder.")


def _jsonable(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        return value.tolist()
    if hasattr(value, "isoformat"):
        return value.isoformat()
    raise TypeError(f"it holds a {type(value).__name__}")
