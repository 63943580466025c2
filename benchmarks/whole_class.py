"""A class of 200 goes from a Canvas zip to a filled sheet, with every score as expected.

    python benchmarks/whole_class.py [STUDENTS]

A class of 20 is graded first, to show how time and memory grow. If the run is cut short, run it
again: grading goes on where it stopped, and the times then cover only the rest.
"""

import sys

from resuming import STATE
from simulated_class import damaged, ordinary, timed

from tests.autograder import damage
from tests.autograder.handing_in import LESSON, configure, mrcourse
from tests.autograder.platforms import downloads


def run(size: int) -> None:
    root = STATE / f"class of {size}"
    root.mkdir(parents=True, exist_ok=True)
    if not (root / "release").exists():
        mrcourse("init", ".", cwd=root)
        configure(root, "c.Grading.seconds = 15")  # so that endless loops do not set the pace
        mrcourse("release", LESSON, cwd=root)
    kinds = list(damage.KINDS)[:: max(1, 200 // size)]
    people = [damaged(root, kind) for kind in kinds]
    people += [ordinary(root, number) for number in range(len(people), size)]
    names = [f"{('Ana', 'Zoë', '明', 'Олег')[n % 4]} N{n}" for n in range(size)]
    files = {name: files for name, (files, _) in zip(names, people, strict=True)}
    archive = downloads.canvas_zip(root / "download.zip", files)
    sheet = downloads.canvas_sheet(root / "sheet.csv", files, {LESSON: 15})
    collecting, _ = timed(root, "autograder", "collect", LESSON, str(archive))
    first, memory = timed(root, "autograder", "grade", LESSON)
    again, _ = timed(root, "autograder", "grade", LESSON)
    exporting, _ = timed(root, "autograder", "export", "--to", str(sheet))
    reporting, _ = timed(root, "autograder", "report", LESSON)
    filled = [float(cell) if cell else None for cell in downloads.column(sheet, LESSON).values()]
    rows = zip(names, filled, people, strict=True)
    wrong = [(name, got, score) for name, got, (_, score) in rows if got != score]
    print(
        f"{size} students, {len(kinds)} damaged, {len(wrong)} wrong scores. "
        f"grade {first:.0f} s ({first / size:.2f} s each, grader's peak {memory:.0f} MB); "
        f"again {again:.1f} s ({first / again:.0f} times as fast); collect {collecting:.1f} s, "
        f"export {exporting:.1f} s, report {reporting:.1f} s",
        flush=True,
    )
    if wrong:
        sys.exit(f"(student, got, expected): {wrong}")


if __name__ == "__main__":
    for students in [int(word) for word in sys.argv[1:]] or [20, 200]:
        run(students)
