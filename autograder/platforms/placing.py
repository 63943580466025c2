"""Putting one submission in its folder, without losing the one that it replaces."""

import shutil
from datetime import UTC
from itertools import count
from pathlib import Path
from typing import Literal

from autograder.platforms.roster import Entry
from autograder.platforms.staging import TIMESTAMP, Staged, digest
from autograder.platforms.times import HandIn
from autograder.saving import save

Outcome = Literal["new", "replaced", "unchanged"]


def place(one: Staged, detail: HandIn, folder: Path, attic: Path, old: Entry | None) -> Outcome:
    """Moves `one` to `folder`, and what was there to `attic`. `old` is the roster's entry."""
    time = detail.time and detail.time.astimezone(UTC)
    stamp = f"{time:%Y-%m-%d %H:%M:%S.%f} UTC".encode() if time else None
    present = folder.exists()
    # The recorded digest keeps an instructor's repairs in place while the download is the same.
    if present and ((old and old.digest == one.entry.digest) or digest(folder) == one.entry.digest):
        earlier = (folder / TIMESTAMP).read_bytes() if (folder / TIMESTAMP).exists() else None
        if stamp is None or stamp == earlier:
            return "unchanged"
        if earlier is not None:
            shutil.copytree(folder, _next_in(attic), symlinks=True)
        save(folder / TIMESTAMP, stamp)
        return "unchanged" if earlier is None else "replaced"
    if stamp:
        (one.folder / TIMESTAMP).write_bytes(stamp)
    if present:
        shutil.move(folder, _next_in(attic))
    folder.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(one.folder, folder)
    return "replaced" if present else "new"


def _next_in(attic: Path) -> Path:
    attic.mkdir(parents=True, exist_ok=True)
    return next(free for number in count(1) if not (free := attic / str(number)).exists())
