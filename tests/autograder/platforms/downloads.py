"""Builders of what Canvas and Moodle hand an instructor.

A class is `{name: {file name: bytes}}`; a student who handed in nothing has no files. Students
are numbered by their place in it, so give a zip and its sheet the same class, in the same order.
"""

import csv
import io
import re
import zipfile

FIRST_USER = 1001
ON_TIME = "Monday, 4 January 2027, 9:05 AM"
ENGLISH = [
    "Identifier",
    "Full name",
    "Email address",
    "Status",
    "Grade",
    "Maximum Grade",
    "Grade can be changed",
    "Last modified (submission)",
    "Last modified (grade)",
    "Feedback comments",
]


def zipped(files):
    """A zip's bytes, from `{path or ZipInfo: bytes}`."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            info = zipfile.ZipInfo(name) if isinstance(name, str) else name
            archive.writestr(info, content, info.compress_type or zipfile.ZIP_DEFLATED)
    return data.getvalue()


def canvas_zip(path, students, *, late=(), first_upload=50001):
    files = {}
    for user, (name, uploads) in enumerate(students.items(), FIRST_USER):
        prefix = re.sub(r"\W", "", name.lower()) + ("_LATE" if name in late else "")
        for file, content in uploads.items():
            files[f"{prefix}_{user}_{first_upload + len(files)}_{file}"] = content
    path.write_bytes(zipped(files))
    return path


def moodle_zip(path, students, *, first=701, folders=True):
    """`first` is the first participant number: Moodle numbers each assignment anew."""
    joint = "/" if folders else "_"
    files = {
        f"{re.sub('[_/]', ' ', name)}_{number}_assignsubmission_file{joint}{file}": content
        for number, (name, uploads) in enumerate(students.items(), first)
        for file, content in uploads.items()
    }
    path.write_bytes(zipped(files))
    return path


def canvas_sheet(path, students, assignments, *, separator=",", decimal="."):
    """`assignments` is `{title: points}`. The nth has the header "title (900 + n)", from 1."""
    titles = [f"{title} ({number})" for number, title in enumerate(assignments, 901)]
    points = [f"{one:.2f}".replace(".", decimal) for one in assignments.values()]
    rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles, "Current Score"],
        ["", "", "", "", "", *["Manual Posting"] * len(titles), ""],
        ["    Points Possible", "", "", "", "", *points, "(read only)"],
    ]
    for user, name in enumerate(students, FIRST_USER):
        rows.append([name, user, f"00{user}", f"u{user}", "Section A", *[""] * len(titles), ""])
    return _written(path, rows, separator, "utf-8")


def moodle_sheet(
    path, students, maximum=100, *, first=701, times=None, late=(), header=ENGLISH, decimal="."
):
    """`times` is `{name: the time as Moodle prints it}`; others who handed in get ON_TIME."""
    rows = [header]
    for place, (name, uploads) in enumerate(students.items()):
        status = "Submitted for grading" if uploads else "No submission"
        rows.append(
            [
                f"Participant {first + place}",
                name,
                f"u{FIRST_USER + place}@example.org",
                status + (" - 2 hours late" if name in late else ""),
                "",
                f"{maximum:.2f}".replace(".", decimal),
                "Yes",
                (times or {}).get(name, ON_TIME) if uploads else "-",
                "-",
                "",
            ]
        )
    return _written(path, rows, ",", "utf-8-sig")


def column(path, title, *, separator=","):
    """`{name: cell}` for the column of either sheet whose header starts with `title`."""
    with path.open(encoding="utf-8-sig", newline="") as stream:
        header, *rows = csv.reader(stream, delimiter=separator)
    index = next(n for n, cell in enumerate(header) if cell.startswith(title))
    name = 0 if header[0] == "Student" else 1
    return {row[name]: row[index] for row in rows if row[1]}


def _written(path, rows, separator, encoding):
    with path.open("w", encoding=encoding, newline="") as stream:
        csv.writer(stream, delimiter=separator, lineterminator="\n").writerows(rows)
    return path
