"""Writing a file whole or not at all."""

import os
import shutil
from pathlib import Path
from uuid import uuid4

from autograder.problems import Problem


def save(path: Path, data: bytes) -> None:
    target = path.resolve()  # A link stays a link.
    draft = target.parent / f".{uuid4().hex}.tmp"
    try:
        if target.is_file() and target.read_bytes() == data:
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise Problem(f"Cannot write {path}: {error.strerror}. It is unchanged.") from None
    finally:
        if draft.exists():
            draft.unlink()
