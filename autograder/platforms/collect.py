"""Putting a Canvas or Moodle download into the course folder's `submitted/`."""

import shutil
from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.platforms import roster, staging
from autograder.platforms.roster import Entry, Sender
from autograder.platforms.staging import TIMESTAMP, Staged
from autograder.platforms.text import counted, listed, printable
from autograder.platforms.times import HandIn, read_times
from autograder.problems import Problem
from autograder.saving import save


@dataclass(frozen=True)
class Collected:
    """Student ids by what happened to them. `notes` holds `(student id, remark)`."""

    lesson: str
    new: tuple[str, ...]
    replaced: tuple[str, ...]
    unchanged: tuple[str, ...]
    late: tuple[str, ...]
    timed: tuple[str, ...]
    zone: str
    notes: tuple[tuple[str, str], ...]
    strays: tuple[str, ...]

    def lines(self) -> list[str]:
        total = len(self.new) + len(self.replaced) + len(self.unchanged)
        lines = [
            f"{self.lesson}: collected {counted(total, 'submission')} ({len(self.new)} new, "
            f"{len(self.replaced)} replaced, {len(self.unchanged)} unchanged)."
        ]
        if self.zone:
            lines.append(f"Times were read in this machine's time zone, {self.zone}.")
        untimed = set(self.late) - set(self.timed)
        lines += listed("Replaced; the earlier submission is in superseded/", self.replaced)
        lines += listed("Marked late", [key for key in self.late if key not in untimed])
        lines += listed("Marked late, but with no time, so no penalty applies", sorted(untimed))
        lines += listed("To look at", [f"{key}: {note}" for key, note in self.notes])
        lines += listed("Left out, as the name does not say whose it is", self.strays)
        return [printable(line) for line in lines]


def collect(root: Path, lesson: str, archive: Path, times: Path | None = None) -> Collected:
    """Unpacks `archive` to `submitted/STUDENT/LESSON/`. `times` is a sheet of submission times."""
    if Path(lesson).name != lesson or lesson in ("", ".."):
        raise Problem(f"{lesson!r} is not the name of a lesson.")
    if not root.is_dir():
        raise Problem(f"There is no course folder {root}.")
    hand_ins = read_times(times) if times else {}
    scratch = root / ".collecting"
    try:
        with FileLock(root / ".collect.lock", timeout=0):
            shutil.rmtree(scratch, ignore_errors=True)  # Left by a run that was killed.
            scratch.mkdir()
            try:
                staged, strays = staging.stage(root, lesson, archive, scratch)
                _check_lesson(lesson, archive, staged)
                if times and not any(one.entry.id in hand_ins for one in staged):
                    raise Problem(f"{times} lists nobody in {archive}. Is it for this assignment?")
                return _file_away(root, lesson, staged, hand_ins, strays)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except Timeout:
        raise Problem(f"Another collect is running in {root}. Wait for it to end.") from None
    except OSError as error:
        raise Problem(
            f"Cannot write in {root}: {error.strerror}. Nothing is lost; collect again afterwards."
        ) from None


def _check_lesson(lesson: str, archive: Path, staged: list[Staged]) -> None:
    """A few students send the wrong notebook. When most seem to, it is the wrong download."""
    for stated, number in Counter(one.stated for one in staged).most_common(1):
        if stated not in (None, lesson) and number >= 3 and 2 * number > len(staged):
            raise Problem(
                f"{number} of the {len(staged)} submissions in {archive} are for {stated!r}, "
                f"not {lesson!r}. Nothing was collected."
            )


def _file_away(
    root: Path, lesson: str, staged: list[Staged], hand_ins: dict[str, HandIn], strays: list[str]
) -> Collected:
    students = roster.load(root)
    before = roster.entries(students, lesson)
    details = [hand_ins.get(one.entry.id, HandIn()) for one in staged]
    senders = [
        Sender(one.name or "student", detail.email, one.entry)
        for one, detail in zip(staged, details, strict=True)
    ]
    keys = roster.identify(students, lesson, senders)
    # The ids are saved before their folders exist, and the digests after, so a kill does no harm.
    for key, sender in zip(keys, senders, strict=True):
        old = before.get(key)
        same = old is not None and old.digest == sender.entry.digest
        entry = old if old and same else replace(sender.entry, digest="")
        roster.record(students, key, lesson, replace(sender, entry=entry))
    roster.store(root, students)

    outcomes: dict[str, list[str]] = {"new": [], "replaced": [], "unchanged": []}
    notes, timed = [], []
    for key, one, sender, detail in zip(keys, staged, senders, details, strict=True):
        folder, old = root / "submitted" / key / lesson, before.get(key)
        had_time = (folder / TIMESTAMP).exists()
        outcome = _place(one, detail, folder, root / "superseded" / key / lesson, old)
        outcomes[outcome].append(key)
        notes += [(key, note) for note in one.notes]
        if (folder / TIMESTAMP).exists():
            timed.append(key)
        elif hand_ins or had_time:
            notes.append((key, "no time is known for this submission, so it counts as on time."))
        if old and outcome == "replaced" and 0 < one.entry.upload < old.upload:
            notes.append((key, "this upload is older than the one it replaced."))
        # Moodle's mark is in the worksheet, so it stands when the same zip comes without one.
        kept = old and outcome == "unchanged" and old.platform == roster.MOODLE and not detail.time
        late = old.late if old and kept else one.entry.late or detail.late
        roster.record(students, key, lesson, replace(sender, entry=replace(one.entry, late=late)))
    roster.store(root, students)
    zones = {
        one.time.astimezone().strftime("%Z") for one in details if one.time and not one.time.tzinfo
    }
    return Collected(
        lesson,
        new=tuple(sorted(outcomes["new"])),
        replaced=tuple(sorted(outcomes["replaced"])),
        unchanged=tuple(sorted(outcomes["unchanged"])),
        late=tuple(sorted(key for key in keys if students[key].lessons[lesson].late)),
        timed=tuple(sorted(timed)),
        zone="/".join(sorted(zones)),
        notes=tuple(sorted(notes)),
        strays=tuple(strays),
    )


def _place(one: Staged, detail: HandIn, folder: Path, attic: Path, old: Entry | None) -> str:
    time = detail.time and detail.time.astimezone(UTC)
    stamp = f"{time:%Y-%m-%d %H:%M:%S.%f} UTC".encode() if time else None
    present = folder.exists()
    # The recorded digest keeps an instructor's repairs in place while the download is the same.
    if present and (
        (old and old.digest == one.entry.digest) or staging.digest(folder) == one.entry.digest
    ):
        earlier = (folder / TIMESTAMP).read_bytes() if (folder / TIMESTAMP).exists() else None
        if stamp is None or stamp == earlier:
            return "unchanged"
        if earlier is not None:
            shutil.copytree(folder, _next_place(attic), symlinks=True)
        save(folder / TIMESTAMP, stamp)
        return "unchanged" if earlier is None else "replaced"
    if stamp:
        (one.folder / TIMESTAMP).write_bytes(stamp)
    if present:
        shutil.move(folder, _next_place(attic))
    folder.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(one.folder, folder)
    return "replaced" if present else "new"


def _next_place(attic: Path) -> Path:
    attic.mkdir(parents=True, exist_ok=True)
    return next(place for number in count(1) if not (place := attic / str(number)).exists())
