"""Putting a Canvas or Moodle download into the course folder's `submitted/`."""

import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

from autograder.platforms import roster, staging
from autograder.platforms.collected import Collected
from autograder.platforms.placing import Outcome, place
from autograder.platforms.roster import Entry, Sender
from autograder.platforms.staging import TIMESTAMP, Staged
from autograder.platforms.times import HandIn, read_times
from autograder.problems import Problem


def collect(root: Path, lesson: str, archive: Path, times: Path | None = None) -> Collected:
    """Unpacks `archive` to `submitted/STUDENT/LESSON/`. `times` is a sheet of submission times.

    The caller holds the course's lock.
    """
    hand_ins = read_times(times) if times else {}
    scratch = root / ".collecting"
    try:
        shutil.rmtree(scratch, ignore_errors=True)  # Left by a run that was killed.
        scratch.mkdir()
        staged, strays = staging.stage(root, lesson, archive, scratch)
        _check_lesson(lesson, archive, staged)
        if times and not any(one.entry.id in hand_ins for one in staged):
            raise Problem(f"{times} lists nobody in {archive}. Is it for this assignment?")
        return _file_away(root, lesson, staged, hand_ins, strays)
    except OSError as error:
        raise Problem(
            f"Cannot write in {root}: {error.strerror}. Nothing is lost; collect again afterwards."
        ) from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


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

    outcomes: dict[Outcome, list[str]] = {"new": [], "replaced": [], "unchanged": []}
    notes, timed = [], []
    for key, one, sender, detail in zip(keys, staged, senders, details, strict=True):
        folder, old = root / "submitted" / key / lesson, before.get(key)
        had_time = (folder / TIMESTAMP).exists()
        outcome = place(one, detail, folder, root / "superseded" / key / lesson, old)
        outcomes[outcome].append(key)
        notes += [(key, note) for note in one.notes]
        if (folder / TIMESTAMP).exists():
            timed.append(key)
        elif hand_ins or had_time:
            notes.append((key, "no time is known for this submission, so it counts as on time."))
        if old and outcome == "replaced" and 0 < one.entry.upload < old.upload:
            notes.append((key, "this upload is older than the one it replaced."))
        late = _is_late(one.entry, detail, old, outcome)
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


def _is_late(entry: Entry, detail: HandIn, old: Entry | None, outcome: Outcome) -> bool:
    # Moodle's mark is in the worksheet, so it stands when the same zip comes without one.
    if old and old.platform == roster.MOODLE and outcome == "unchanged" and not detail.time:
        return old.late
    return entry.late or detail.late
