"""Unpacking a whole download into a scratch folder, one ready submission per student."""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from posixpath import splitext
from zipfile import ZipFile, ZipInfo

from autograder.platforms import choosing, naming, unpacking
from autograder.platforms.naming import Label
from autograder.platforms.roster import Entry
from autograder.platforms.text import printable
from autograder.platforms.unpacking import MB
from autograder.problems import Problem

TIMESTAMP = "timestamp.txt"
NOT_COLLECTED = "not_collected.txt"
OTHER_NOTEBOOKS = "other_notebooks"
# A download may unpack to this much, plus so many times its own size.
ALLOWANCE, RATIO = 2048 * MB, 20


@dataclass(frozen=True)
class Staged:
    """`stated` is the lesson that the chosen notebook says it is."""

    name: str
    entry: Entry
    folder: Path
    size: int
    stated: str | None
    notes: tuple[str, ...]


def stage(root: Path, lesson: str, archive: Path, scratch: Path) -> tuple[list[Staged], list[str]]:
    """The submissions, and the paths in the zip that belong to nobody."""
    given = choosing.handout(root, lesson)
    with _opened(archive) as outer:
        limit = ALLOWANCE + RATIO * archive.stat().st_size
        with _opened(_unwrapped(archive, outer, scratch, limit)) as download:
            owned, strays = _sorted_out(download)
            if not owned:
                example = f" It holds, for example, {printable(strays[0])}." if strays else ""
                raise Problem(
                    f"{archive} has no submissions named as Canvas or Moodle names them.{example}"
                )
            staged, size = [], 0
            for number, files in enumerate(owned):
                staged.append(_submission(download, files, lesson, given, scratch / f"s{number}"))
                size += staged[-1].size
                if size > limit:
                    largest = printable(max(staged, key=lambda one: one.size).name)
                    raise Problem(
                        f"{archive} unpacks to over {limit // MB} MB, so nothing was collected. "
                        f"Take out the largest submissions, such as that of {largest}."
                    )
    return staged, strays


def digest(folder: Path) -> str:
    """Stands for a submission's files, whenever they were handed in."""
    whole = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and name != TIMESTAMP and not naming.is_litter(name):
            with path.open("rb") as stream:
                whole.update(ascii(name).encode() + hashlib.file_digest(stream, "sha256").digest())
    return whole.hexdigest()[:32]


@contextmanager
def _opened(archive: Path) -> Iterator[ZipFile]:
    try:
        download = ZipFile(archive)
    except IsADirectoryError:
        raise Problem(f"{archive} is a folder. Zip it, or give the download itself.") from None
    except OSError as error:
        raise Problem(f"Cannot read {archive}: {error.strerror}.") from None
    except unpacking.DAMAGE:
        raise Problem(f"{archive} is not a zip, or is cut short. Download it again.") from None
    with download:
        yield download


def _unwrapped(archive: Path, outer: ZipFile, scratch: Path, limit: int) -> Path:
    """The download itself, where it was sent on as the only file in another zip."""
    found = [one for one in unpacking.members(outer) if not naming.is_litter(one[0])]
    if len(found) != 1 or not naming.is_zip(found[0][0]) or naming.label(found[0][0]):
        return archive
    path, info = found[0]
    inner = scratch / unpacking.safe_name(path)
    try:
        unpacking.check(info)
        if info.file_size > limit:
            raise unpacking.Refused(f"over {limit // MB} MB")
        with outer.open(info) as source, inner.open("wb") as copy:
            shutil.copyfileobj(source, copy)
    except (unpacking.Refused, *unpacking.DAMAGE) as cause:
        raise Problem(f"{archive}: cannot open {printable(path)} in it: {cause}.") from None
    return inner


def _sorted_out(download: ZipFile) -> tuple[list[list[tuple[Label, ZipInfo]]], list[str]]:
    owned, strays = defaultdict(list), []
    for path, info in unpacking.members(download):
        # A Mac's shadow of a student's file has a name that would pass for another student's.
        shadow = "__MACOSX" in path.split("/") or path.rpartition("/")[2].startswith("._")
        if not shadow and (label := naming.label(path)):
            owned[label.platform, label.id].append((label, info))
        elif not naming.is_litter(path):
            strays.append(path)
    return list(owned.values()), strays


def _submission(
    download: ZipFile,
    owned: list[tuple[Label, ZipInfo]],
    lesson: str,
    given: choosing.Handout,
    ready: Path,
) -> Staged:
    unpacker = unpacking.Unpacker(ready.parent)
    # Notebooks first, so that it is other files that meet the limits.
    for label, info in sorted(
        owned, key=lambda one: (not naming.is_notebook(one[0].path), one[0].path)
    ):
        if not naming.is_litter(label.path):
            unpacker.add(download, info, label.path, label.upload)
    ready.mkdir()
    notebooks = [file for file in unpacker.files if naming.is_notebook(file.name)]
    chosen = choosing.choose(notebooks, given) if notebooks else None
    notebook = ready / f"{lesson}.ipynb"
    # A student's own "timestamp.txt" must not pass for the time of their submission.
    taken = {TIMESTAMP, NOT_COLLECTED, OTHER_NOTEBOOKS}
    for file in unpacker.files:
        if file is chosen:
            file.stored.rename(notebook)
            continue
        # nbgrader takes every notebook beside the chosen one for part of the assignment.
        home = ready / OTHER_NOTEBOOKS if file in notebooks else ready
        home.mkdir(exist_ok=True)
        file.stored.rename(home / _unique(file.name, taken))
    notes = list(unpacker.refusals)
    if notes:
        (ready / NOT_COLLECTED).write_text("".join(f"{one}\n" for one in notes), "utf-8")
    if len(notes) > 3:
        notes[3:] = [f"{len(notes) - 3} more refused: see {NOT_COLLECTED}."]
    if chosen is None:
        files = ", ".join(file.name for file in unpacker.files[:3])
        notes.append(f"no notebook{f', only {files}' if files else ''}.")
    elif len(notebooks) > 1:
        notes.append(f"took {chosen.name} of {len(notebooks)} notebooks; see {OTHER_NOTEBOOKS}/.")
    stated = choosing.stated_lesson(notebook.read_bytes()) if chosen else None
    if stated == given.lesson:
        stated = lesson
    elif stated:
        notes.append(f"the notebook is from {stated}.")
    newest = max((label for label, _ in owned), key=lambda label: label.upload)
    entry = Entry(newest.platform, newest.id, newest.late, newest.upload, digest(ready))
    return Staged(newest.name, entry, ready, unpacker.size, stated, tuple(notes))


def _unique(name: str, taken: set[str]) -> str:
    stem, ending = splitext(name)
    number = 1
    while name.casefold() in taken:
        number += 1
        name = f"{stem}_{number}{ending}"
    taken.add(name.casefold())
    return name
