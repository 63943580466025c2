"""The grades as a CSV file of their own, with nbgrader's names for the columns."""

import csv
import io
from collections.abc import Mapping

from autograder.platforms.grades import Grades, NotGraded
from autograder.platforms.roster import Roster, Student, entries
from autograder.platforms.table import Table

HEADER = ("student_id", "name", "assignment", "score", "max_score", "marked_late", "note")


def recognise(table: Table) -> bool:
    """Whether this is empty or an earlier export, to which nobody has added a column."""
    rows = table.rows
    return not rows or (
        rows[0].cells == HEADER and not any(any(r.cells[len(HEADER) :]) for r in rows)
    )


def render(grades: Mapping[str, Grades], roster: Roster) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(HEADER)
    # Quoted, so that a spreadsheet that splits at semicolons finds no formula inside a name.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for lesson, one in sorted(grades.items()):
        late = {key for key, entry in entries(roster, lesson).items() if entry.late}
        for key, score in sorted(one.scores.items()):
            writer.writerow(
                [
                    *map(_as_text, (key, roster.get(key, Student("")).name, lesson)),
                    "" if isinstance(score, NotGraded) else round(score, 4),
                    round(one.maximum, 4),
                    "yes" if key in late else "",
                    f"not graded: {score.cause}" if isinstance(score, NotGraded) else "",
                ]
            )
    # Excel needs the byte order mark for names in other scripts. Elsewhere it is only in the way.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig", "replace")


def _as_text(cell: str) -> str:
    return f"'{cell}" if cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell
