"""What `mrcourse collect` tells the instructor."""

from dataclasses import dataclass

from autograder.platforms.text import listed, printable
from course_lib.plurals import counted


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
