import csv
import errno
import os

import pytest

from autograder.platforms.collect import collect
from autograder.platforms.grades import Grades, NotGraded
from autograder.platforms.sheets import export
from autograder.problems import Problem
from tests.autograder.platforms import downloads
from tests.autograder.platforms.downloads import canvas_sheet, column, moodle_sheet

LESSON = "01_word_count"
SCORES = (7.5, 0, NotGraded("a PDF"))
WORK = {"a.ipynb": b"{}"}
CLASS = {"Lée, Ann": WORK, "Bo": WORK, "Cy": WORK, "Absent": {}}


def graded(root, build, lesson=LESSON, scores=SCORES, **options):
    ids = collect(root, lesson, build(root / "a.zip", CLASS, **options)).new
    in_order = sorted(ids, key=lambda key: key.rpartition("_")[2])
    return {lesson: Grades(10, dict(zip(in_order, scores, strict=True)))}


@pytest.fixture
def sheet(tmp_path):
    return tmp_path / "sheet.csv"


@pytest.fixture
def canvas(tmp_path):
    return graded(tmp_path, downloads.canvas_zip)


@pytest.fixture
def moodle(tmp_path):
    return graded(tmp_path, downloads.moodle_zip)


def refused(sheet, grades, message, **options):
    before = sheet.read_bytes()
    with pytest.raises(Problem, match=message):
        export(sheet.parent, grades, sheet, **options)
    assert sheet.read_bytes() == before


def test_canvas_is_filled_scaled_and_the_unmatched_are_listed(tmp_path, sheet, canvas):
    canvas_sheet(sheet, CLASS, {"Word count quiz": 5, "Lab 1: Word Count": 20})
    canvas[LESSON].scores["stranger"] = 3
    result = export(tmp_path, canvas | {"12_pagerank": Grades(1, {"x": 1})}, sheet)
    assert column(sheet, "Lab 1") == {"Lée, Ann": "15.00", "Bo": "0.00", "Cy": "", "Absent": ""}
    assert set(column(sheet, "Word count quiz").values()) == {""}
    assert (result.written, result.unmatched, result.without_grade) == (
        2,
        ("stranger",),
        ("Absent",),
    )
    expected = {"  stranger", "  Absent", "  Cy: not graded: a PDF", "  12_pagerank"}
    assert expected | {"Scaled from 10 points to the sheet's 20."} <= set(result.lines())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("separator, end", [(",", "\n"), (";", "\r\n"), ("\t", "\r")])
def test_every_other_byte_stays(tmp_path, sheet, canvas, encoding, separator, end):
    def text(ann, bo):
        lines = [
            "LastName|FirstName|ID|SIS Login ID|Section|Notes|Word Count (9)|Total",
            '    Points Possible||||||"10,00"|(read only)',
            f'"Lée"| Ann |1001|007|A|"say ""hi""|{end}twice"|{ann}|=1+1',
            "",
            f'Bo||1002|b|A|5" tall|"{bo}"|',
        ]
        return end.join(lines).replace("|", separator).encode(encoding)

    sheet.write_bytes(text("", "3,00"))
    sheet.chmod(0o600)
    result = export(tmp_path, canvas, sheet)
    assert sheet.read_bytes() == text('"7,50"' if separator == "," else "7,50", "0,00")
    assert sheet.stat().st_mode & 0o777 == 0o600
    assert "  Bo: 3,00 to 0,00" in result.lines()


def test_excused_and_ungraded_cells_are_kept(tmp_path, sheet, canvas):
    head = 'Student,ID,Section,Word Count (9)\nPoints Possible,,,"1,000.00"\n'
    sheet.write_text(head + "Ann,1001.0,A,\nBo,1002,A,EX\nCy,1003,A,4\n")
    lines = export(tmp_path, canvas, sheet).lines()
    assert sheet.read_text() == head + "Ann,1001.0,A,750.00\nBo,1002,A,EX\nCy,1003,A,4\n"
    assert {"  Bo: excused", "  Cy: not graded (the sheet still has 4): a PDF"} <= set(lines)


def test_canvas_column_is_never_guessed(tmp_path, sheet, canvas):
    refused(canvas_sheet(sheet, CLASS, {"Midterm": 10}), canvas, "assignments are: 'Midterm'")
    refused(sheet, canvas, "Did you mean 'Midterm", column="Midtrem")
    refused(sheet, canvas | {"b": canvas[LESSON]}, "Name the lesson", column="Midterm")
    refused(sheet, canvas, "Did you mean '01_word_count'", lesson="word")
    canvas_sheet(sheet, CLASS, {"Word count 1": 10, "Word count 2": 10})
    refused(sheet, canvas, "could go in")
    export(tmp_path, canvas, sheet, column="word count 2")
    assert (column(sheet, "Word count 1")["Bo"], column(sheet, "Word count 2")["Bo"]) == (
        "",
        "0.00",
    )


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("Bo,1002,", "Bo,1002", "line 5: 6 cells"),
        ("Points Possible", "", "Points Possible"),
        ("10.00", "ten", "'ten'"),
        ("10.00", "1.000", "'1.000'"),
        (",100", ",900", "lists nobody"),
    ],
)
def test_a_damaged_canvas_sheet_is_left_alone(sheet, canvas, old, new, message):
    canvas_sheet(sheet, CLASS, {LESSON: 10})
    sheet.write_bytes(sheet.read_bytes().replace(old.encode(), new.encode()))
    refused(sheet, canvas, message)


def test_students_from_the_exchange_are_matched_by_login(tmp_path, sheet):
    grades = {LESSON: Grades(10, {"U1002": 4})}
    export(tmp_path, grades, canvas_sheet(sheet, CLASS, {LESSON: 10}))
    assert column(sheet, LESSON)["Bo"] == "4.00"
    export(tmp_path, grades, moodle_sheet(sheet, CLASS))
    assert column(sheet, "Grade")["Bo"] == "40.00"


def test_moodle_finds_its_lesson_by_participant_numbers(tmp_path, sheet, moodle):
    both = moodle | graded(tmp_path, downloads.moodle_zip, "12_pagerank", (1, 2, 11), first=801)
    lines = export(tmp_path, both, moodle_sheet(sheet, CLASS, first=801)).lines()
    assert list(column(sheet, "Grade").values()) == ["10.00", "20.00", "110.00", ""]
    assert "  Cy (Participant 803): 110.00" in lines
    refused(sheet, both, "worksheet of 12_pagerank", lesson=LESSON)
    refused(moodle_sheet(sheet, CLASS, first=1), moodle, "lists nobody")


def test_localised_moodle_with_numbers_in_other_columns(tmp_path, sheet, moodle):
    def text(ann, bo):
        return (
            "\ufeffID,Name,Matrikel,Gruppe,Bewertung,Bestwertung,Änderbar,Abgabe,Bewertet,Text\n"
            f'Teilnehmer/in701,"Ann Lée",123,1,{ann},"20,00",Ja,-,-,\n'
            f'Teilnehmer/in702,Bo,124,1,{bo},"20,00",Ja,-,-,"a\nb"\n'
        ).encode()

    sheet.write_bytes(text("", ""))
    for _ in range(2):
        assert export(tmp_path, moodle, sheet).unmatched == ("cy_703",)
        assert sheet.read_bytes() == text('"15,00"', '"0,00"')


def test_a_moodle_number_under_another_name_is_no_match(tmp_path, sheet, moodle):
    moodle_sheet(sheet, {"Ann Lée-Smith": WORK, "Somebody Else": WORK})
    assert "bo_702" in export(tmp_path, moodle, sheet).unmatched
    assert column(sheet, "Grade") == {"Ann Lée-Smith": "75.00", "Somebody Else": ""}


def test_moodle_locks_and_scales(tmp_path, sheet, moodle):
    clean = moodle_sheet(sheet, CLASS).read_bytes()
    sheet.write_bytes(clean.replace(b"Yes", b"No", 1))
    export(tmp_path, moodle, sheet)
    assert list(column(sheet, "Grade").values()) == ["", "0.00", "", ""]
    sheet.write_bytes(clean.replace(b"Maximum Grade", b"Scale").replace(b"100.00", b'"Bad\nGood"'))
    refused(sheet, moodle, "not on a scale")


def test_plain_csv_keeps_text_as_text_and_no_grade_blank(tmp_path, sheet, moodle):
    moodle[LESSON].scores["=1+1"] = 1
    export(tmp_path, {"old": Grades(1, {"x": 1})}, sheet)
    assert export(tmp_path, moodle, sheet).written == 3
    with sheet.open(encoding="utf-8-sig", newline="") as stream:
        rows = [(r["student_id"], r["name"], r["score"], r["note"]) for r in csv.DictReader(stream)]
    assert rows == [
        ("'=1+1", "", "1", ""),
        ("bo_702", "Bo", "0", ""),
        ("cy_703", "Cy", "", "not graded: a PDF"),
        ("lee_ann_701", "Lée, Ann", "7.5", ""),
    ]


@pytest.mark.parametrize(
    "content",
    [
        b"my notes",
        b"Student,Score\nAnn,3\n",
        b"student_id,name,assignment,score,max_score,marked_late,note,mine\n",
        downloads.zipped({"xl/workbook.xml": b""}),
    ],
    ids=["text", "table", "added column", "workbook"],
)
def test_an_unrelated_file_is_never_overwritten(sheet, canvas, content):
    sheet.write_bytes(content)
    refused(sheet, canvas, "is not a C")


def test_a_full_disk_leaves_the_sheet_whole(tmp_path, sheet, canvas, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    canvas_sheet(sheet, CLASS, {LESSON: 10})
    before = set(tmp_path.iterdir())
    monkeypatch.setattr(os, "fsync", full)
    refused(sheet, canvas, "No space")
    assert set(tmp_path.iterdir()) == before
