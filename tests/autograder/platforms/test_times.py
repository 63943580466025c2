import time
from datetime import datetime

import pytest

from autograder.platforms import dates
from autograder.platforms.collect import collect
from autograder.platforms.times import read_times
from autograder.problems import Problem
from tests.autograder.platforms.downloads import canvas_sheet, canvas_zip


@pytest.mark.parametrize(
    "text",
    [
        "Thursday, 4 November 2027, 9:05 PM",
        "Thursday, November 4, 2027, 9:05\u202fpm",
        "4 Nov 2027 21:05",
        "Donnerstag, 4. November 2027, 21:05",
        "jeudi 4 novembre 2027, 21:05",
        "jueves, 4 de noviembre de 2027, 9:05 p. m.",
        "quinta-feira, 4 de novembro de 2027 às 21:05",
        "czwartek, 4 listopada 2027, 21:05",
        "četvrtak, 4. studenoga 2027., 21:05",
        "четверг, 4 ноября 2027, 21:05",
        "torstai 4. marraskuuta 2027, 21.05",
        "2027年 11月 4日(木曜日) 21:05",
        "2027년 11월 4일(목요일) 오후 9:05",
        "04.11.2027 21:05",
        "2027-11-04 21:05",
    ],
)
def test_one_moment_in_many_languages(text):
    assert dates.parse(text) == datetime(2027, 11, 4, 21, 5)


@pytest.mark.parametrize("clock, hour", [("12:00 AM", 0), ("12:00 PM", 12)])
def test_midnight_and_noon(clock, hour):
    assert dates.parse(f"Monday, 4 January 2027, {clock}") == datetime(2027, 1, 4, hour)


@pytest.mark.parametrize(
    "text",
    ["01/02/2027 10:00", "2027-01-04", "31 February 2027, 9:00", "4 Jan 2027 9:00 EST", "46391.5"],
)
def test_a_doubtful_time_is_refused_with_its_line(tmp_path, text):
    (tmp_path / "t.csv").write_text(f"id;submitted_at\n\n1;{text}\n")
    with pytest.raises(Problem, match=f"line 3: .*{text}"):
        read_times(tmp_path / "t.csv")


def test_a_localised_worksheet_with_due_dates(tmp_path):
    due, sent, marked = (f'"Montag, {day}. Januar 2027, 09:05"' for day in (4, 11, 18))
    (tmp_path / "t.csv").write_text(
        "ID,Name,Status,Fällig,Bewertung,Bestwertung,Änderbar,Abgabe,Bewertet\n"
        f'Teilnehmer/in7,Ann,Abgegeben,{due},,"100,00",Ja,{sent},{marked}\n'
        f'Teilnehmer/in8,Bo,Keine Abgabe,{due},,"100,00",Ja,-,-\n',
        "utf-8",
    )
    found = {key: one.time for key, one in read_times(tmp_path / "t.csv").items()}
    assert found == {"7": datetime(2027, 1, 11, 9, 5), "8": None}


def test_canvas_gradebook_has_no_times(tmp_path):
    with pytest.raises(Problem, match="has no submission times"):
        read_times(canvas_sheet(tmp_path / "t.csv", ["Ann"], {"Lab": 1}))


def test_times_without_a_zone_are_local_and_that_is_said(tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_text("User ID,Submitted at\n1001,2027-01-04 23:30\n")
    archive = canvas_zip(tmp_path / "a.zip", {"Ann": {"a.ipynb": b"{}"}})
    try:
        with monkeypatch.context() as patch:
            patch.setenv("TZ", "EST5")
            time.tzset()
            result = collect(tmp_path, "L", archive, tmp_path / "t.csv")
    finally:
        time.tzset()
    stamp = (tmp_path / "submitted/ann_1001/L/timestamp.txt").read_text()
    assert stamp == "2027-01-05 04:30:00.000000 UTC"
    assert "time zone, EST" in result.lines()[1]
