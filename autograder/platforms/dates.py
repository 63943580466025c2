"""Reading a date and time as Moodle prints it, in the teacher's language, or in ISO 8601."""

import re
from contextlib import suppress
from datetime import datetime
from functools import cache

from autograder.platforms.text import words

_LANGUAGES = (  # noqa: SIM905 (as a list it would take a line for each)
    "en de fr es pt it nl ca gl eu da sv nb fi et lv lt pl cs sk sl hr hu ro bg ru uk el tr id"
).split()
_CLOCK = re.compile(r"(?<![\d.])(\d\d?) ?[:.h] ?(\d\d)(?::(\d\d))?(?![\d.])(?: ?([ap])\.? ?m\b)?")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)")
_DOTTED = re.compile(r"(\d\d?)\. ?(\d\d?)\. ?(\d{4})")
_HALF_DAY = re.compile(r"(上午|午前|오전)|(下午|午後|오후)")
_ZONE = re.compile(r"\b(utc|gmt|[a-z]{1,2}[sd]t|[cew]et|z)\s*$|[+-]\d\d:?\d\d\s*$")


def parse(text: str) -> datetime | None:
    """None for what is unreadable, ambiguous (01/02/2027) or has no time of day."""
    with suppress(ValueError):
        if ":" in text:
            return datetime.fromisoformat(text.replace(" UTC", "Z"))
    text = " ".join(text.casefold().split())
    clock = _CLOCK.search(text)
    if clock is None or _ZONE.search(text):
        return None
    hour, half = int(clock[1]), clock[4]
    if eastern := _HALF_DAY.search(text):
        half = "a" if eastern[1] else "p"
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    with suppress(ValueError):
        if day := _day(f"{text[: clock.start()]} {text[clock.end() :]}"):
            return datetime(*day, hour, int(clock[2]), int(clock[3] or 0))
    return None


def _day(text: str) -> tuple[int, int, int] | None:
    if found := _YEAR_FIRST.search(text):
        return int(found[1]), int(found[2]), int(found[3])
    if found := _DOTTED.search(text):
        return int(found[3]), int(found[2]), int(found[1])
    parts = words(text)
    numbers = sorted(int(part) for part in parts if part.isdecimal())
    if len(numbers) != 2 or numbers[1] < 1970:
        return None
    for language in _LANGUAGES:
        months, weekdays = _calendar(language)
        named = [months[part] for part in parts if part in months]
        # The weekday tells the language: "listopad" is November in Polish, October in Croatian.
        if len(named) == 1 and (language == "en" or weekdays.intersection(parts)):
            return numbers[1], named[0], numbers[0]
    return None


@cache
def _calendar(language: str) -> tuple[dict[str, int], set[str]]:
    from babel import Locale

    locale, forms = Locale(language), ("format", "stand-alone")
    widths = ("wide", "abbreviated") if language == "en" else ("wide",)
    months = {
        max(words(name), key=len): number
        for form in forms
        for width in widths
        for number, name in locale.months[form][width].items()
    }
    days = [name for form in forms for name in locale.days[form]["wide"].values()]
    return months, {words(name)[0] for name in days}
