import base64
import re

import pytest
from IPython.core.formatters import DisplayFormatter

from course_lib import draw
from course_lib.draw.labels import fit, number, shown, text_width, wrap


def test_a_notebook_gets_the_svg_and_an_image_of_it(shapes):
    picture = draw.loads([1, 2], title='<b>"Skew"</b>')
    data, _ = DisplayFormatter().format(picture)
    assert data["image/svg+xml"] == picture.svg
    assert (
        base64.b64decode(re.search('base64,(.*?)"', data["text/html"])[1]).decode() == picture.svg
    )
    assert 'alt="&lt;b&gt;&quot;Skew&quot;&lt;/b&gt;"' in data["text/html"]
    assert shapes(picture, "title")[0].text == '<b>"Skew"</b>'


def test_saving(tmp_path):
    picture = draw.loads([1, 2], title="語")
    picture.save(tmp_path / "my loads.svg")
    assert (tmp_path / "my loads.svg").read_text("utf-8") == picture.svg
    with pytest.raises(ValueError, match=r"in '\.svg'"):
        picture.save(tmp_path / "loads.png")


def test_values_are_short():
    class Broken:
        def __repr__(self):
            raise RuntimeError

    assert shown(("a", [1 / 3, 2.0, 12345.678], {"k": 1e-9})) == (
        "('a', [0.3333, 2.0, 12345.7], {'k': 1e-09})"
    )
    assert shown([Broken(), object()]) == "[<Broken>, <object object>]"
    assert [number(n) for n in (1234567, 1234.56, 0.123456)] == ["1,234,567", "1,235", "0.1235"]


def test_text_is_cut_by_its_width():
    assert fit("a" * 30, 73, mono=True) == "a" * 9 + "…"
    assert fit("語" * 30, 73, mono=True) == "語" * 5 + "…"
    assert fit("a" * 10, text_width("a" * 10)) == "a" * 10
    assert wrap("one two three four five six", 73, lines=2, mono=True) == ["one two", "three fou…"]
