import pytest

from course_lib import read


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a file, with line endings exactly as given."""

    def save(content, name="input.txt"):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    return save


@pytest.fixture
def refusal(save):
    """What a reader's error says about some content, after the file's name."""

    def refusal(reader, content, name="input.txt", **options):
        file = save(content, name)
        with pytest.raises(read.ReadError) as raised:
            list(reader(file, **options))
        assert str(raised.value).startswith(str(file))
        return str(raised.value).removeprefix(str(file)).lstrip(",: ")

    return refusal
