"""Who each student id stands for: the course folder's `roster.json`."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from autograder.platforms.text import words
from autograder.problems import Problem
from autograder.saving import save

FILE = "roster.json"
CANVAS, CANVAS_ANONYMOUS, MOODLE = "canvas", "canvas-anonymous", "moodle"


@dataclass(frozen=True)
class Entry:
    """What a platform said about one submission.

    Canvas's `id` is the user's. Moodle's, and an anonymous one, hold for one assignment only.
    `upload` is Canvas's number for the newest file, and `digest` stands for what was collected.
    """

    platform: str
    id: str
    late: bool = False
    upload: int = 0
    digest: str = ""


@dataclass(frozen=True)
class Student:
    name: str
    email: str = ""
    lessons: Mapping[str, Entry] = field(default_factory=dict)


@dataclass(frozen=True)
class Sender:
    """Someone in a download, who may not have a student id yet."""

    name: str
    email: str
    entry: Entry


Roster = dict[str, Student]


def names(root: Path) -> dict[str, str]:
    """Student id to the name that the platform gave."""
    return {key: student.name for key, student in load(root).items()}


def marked_late(root: Path, lesson: str) -> set[str]:
    """The students whose submission the platform marked as late."""
    return {key for key, entry in entries(load(root), lesson).items() if entry.late}


def entries(roster: Roster, lesson: str) -> dict[str, Entry]:
    return {key: one.lessons[lesson] for key, one in roster.items() if lesson in one.lessons}


def load(root: Path) -> Roster:
    path = root / FILE
    if not path.exists():
        return {}
    try:
        return {
            key: Student(
                one["name"],
                one["email"],
                {lesson: Entry(**entry) for lesson, entry in one["lessons"].items()},
            )
            for key, one in json.loads(path.read_bytes()).items()
        }
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise Problem(f"{path} cannot be read ({cause}). Correct it, or restore a copy.") from None


def store(root: Path, roster: Roster) -> None:
    plain = {key: asdict(student) for key, student in sorted(roster.items())}
    save(root / FILE, json.dumps(plain, ensure_ascii=False, indent=1).encode(errors="replace"))


def record(roster: Roster, key: str, lesson: str, sender: Sender) -> None:
    before = roster.get(key, Student(sender.name))
    roster[key] = replace(
        before,
        name=sender.name,
        email=sender.email or before.email,
        lessons={**before.lessons, lesson: sender.entry},
    )


def identify(roster: Roster, lesson: str, senders: list[Sender]) -> list[str]:
    """A student id for each sender: the one that they already have, or else a new one."""
    known: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for key, student in roster.items():
        for title, entry in student.lessons.items():
            if entry.platform == CANVAS or title == lesson:
                known[entry.platform, entry.id].add(key)
            if entry.platform == CANVAS_ANONYMOUS and title == lesson and entry.upload:
                # Once names are revealed, the same file comes again under its owner's name.
                known["upload", str(entry.upload)].add(key)
            if entry.platform == MOODLE and lesson not in student.lessons:
                known["name", student.name.casefold()].add(key)
        known["email", student.email.casefold()].add(key)
    namesakes = Counter(sender.name.casefold() for sender in senders)
    everyone = Counter(student.name.casefold() for student in roster.values())
    taken, used = {key.casefold() for key in roster}, set[str]()
    found = []
    for sender in senders:
        entry, name = sender.entry, sender.name.casefold()
        options = known[entry.platform, entry.id]
        if entry.platform == CANVAS:
            options = known["upload", str(entry.upload)] or options
        elif entry.platform == MOODLE and not options:
            if sender.email and len(known["email", sender.email.casefold()]) == 1:
                options = known["email", sender.email.casefold()]
            if not options and namesakes[name] == everyone[name] == 1:
                options = {
                    key for key in known["name", name] if not (sender.email and roster[key].email)
                }
        # Of several ids, prefer the one that already holds this lesson.
        free = sorted(options - used, key=lambda key: (lesson not in roster[key].lessons, key))
        key = free[0] if free else _new_id(sender, taken)
        used.add(key)
        taken.add(key.casefold())
        found.append(key)
    return found


def _new_id(sender: Sender, taken: set[str]) -> str:
    """Lower-case ASCII, so that it means the same on any disk, in a URL and in a glob pattern."""
    name = "_".join(word for word in words(sender.name) if word.isascii())[:40].rstrip("_")
    key = f"{name or 'student'}_{sender.entry.id.lower()}"
    while key in taken:
        key += "_2"
    return key
