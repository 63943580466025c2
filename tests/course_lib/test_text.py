import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_lib import words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ""),
        (" \t-- _ \n", ""),
        ("Don't panic: 42 times!", "don t panic 42 times"),
        ("Don’t\u00a0panic—snake_case, 3.14", "don t panic snake case 3 14"),
        ("ÉCLAIRS, Straße", "éclairs straße"),
        ("Привет, МИР", "привет мир"),
        ("हिन्दी भाषा।", "हिन्दी भाषा"),
        ("مَرْحَبًا، بالعالم", "مَرْحَبًا بالعالم"),
        ("你好，世界", "你好 世界"),
        ("good 👍 ❤️ day", "good day"),
    ],
)
def test_words_are_lower_case_runs_of_letters_and_digits(text, expected):
    assert words(text) == expected.split()


def test_an_accent_gives_one_word_however_it_is_encoded():
    assert words(unicodedata.normalize("NFD", "Café Việt")) == ["café", "việt"]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(max_codepoint=127)))
def test_the_fast_path_for_ascii_agrees_with_the_general_one(text):
    assert [*words(text), "é"] == words(f"{text} é")


@pytest.mark.parametrize("value", [3, None, b"bytes", ["a", "list"]])
def test_what_is_not_text_is_named(value):
    with pytest.raises(TypeError, match=f"splits a string, but got {type(value).__name__}"):
        words(value)
