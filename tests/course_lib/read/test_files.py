"""What holds for every reader: finding files, unpacking them, streaming and feeding a job."""

import bz2
import gzip
import io
import lzma
import os
import pickle
import re
import tracemalloc
import zipfile

import pytest

from course_lib import Job, read, run, words

BANNER = "%%MatrixMarket matrix coordinate integer general\n"
CLEAN = [
    (read.lines, "né\nb\n", [(1, "né"), (2, "b")]),
    (read.table, "k,v\nné,1\n", [(1, {"k": "né", "v": "1"})]),
    (read.edges, "né b\nb né\n", [("né", "b"), ("b", "né")]),
    (read.adjacency, "né b c\nb\n", [("né", ["b", "c"]), ("b", [])]),
    (read.matrix, BANNER + "% né\n2 2 1\n2 1 7\n", [((1, 0), 7)]),
]


def zipped(**members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


SAVED_AS = {
    "plain.txt": lambda data: data,
    "byte order mark.txt": lambda data: b"\xef\xbb\xbf" + data,
    "crlf.txt": lambda data: data.replace(b"\n", b"\r\n"),
    "cr.txt": lambda data: data.replace(b"\n", b"\r"),
    "no last newline.txt": bytes.rstrip,
    "report [final].txt": lambda data: data,
    "a.gz": gzip.compress,
    "A.GZ": gzip.compress,
    "a.bz2": bz2.compress,
    "a.xz": lzma.compress,
    "a.zip": lambda data: zipped(a=data, **{"__MACOSX/._a": b"\0"}),
}


def texts(path):
    return [text for _, text in read.lines(path)]


@pytest.mark.parametrize("name", SAVED_AS)
def test_every_reader_gives_the_same_records_however_the_file_was_saved(save, name):
    for reader, text, records in CLEAN:
        assert list(reader(save(SAVED_AS[name](text.encode()), name))) == records


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(save, refusal, encoding):
    for reader, text, records in CLEAN:
        assert "name its encoding" in refusal(reader, text.encode(encoding))
        assert list(reader(save(text.encode(encoding)), encoding=encoding)) == records


@pytest.mark.parametrize("line", [1, 3, 5000])
def test_a_bad_byte_is_placed_on_its_line(refusal, line):
    content = b"fine\r\n" * (line - 1) + b"caf\xe9 au lait\r\nfine\r\n"
    assert refusal(read.lines, content).startswith(f"line {line}: byte 0xe9 is not utf-8")


def test_utf_16_without_a_mark_is_not_taken_for_utf_8(refusal):
    assert "zero byte" in refusal(read.lines, "abc\n".encode("utf-16-le"))


def test_lines_are_kept_as_they_are(save):
    assert texts(save(" a \n\nb\x0cc\u2028d\n")) == [" a ", "", "b\x0cc\u2028d"]
    assert texts(save("")) == []


def test_a_folder_is_read_in_order_of_name_without_its_litter(save, tmp_path):
    for name in ("_SUCCESS", ".DS_Store", "Thumbs.db", "~$a.txt", "_temporary/part"):
        save("litter\n", name)
    save("c\n", "sub/c.txt")
    save(gzip.compress(b"b\n"), "b.txt.gz")
    save("a\n", "a.txt")
    assert list(read.lines(tmp_path)) == [(1, "a"), (2, "b"), (3, "c")]
    assert texts(tmp_path / "*") == ["a", "b", "c"]
    assert texts(tmp_path / "**" / "*.txt") == ["a", "c"]
    assert texts(tmp_path / "**") == ["a", "b", "c"]
    assert texts(tmp_path / "_SUCCESS") == ["litter"]


@pytest.mark.parametrize("name", ["absent.txt", "*.absent"])
def test_a_missing_file_is_reported_at_once(tmp_path, name):
    with pytest.raises(read.ReadError, match=re.escape(f"{name}: no such file or folder")):
        read.lines(tmp_path / name)


def test_a_folder_without_data_is_reported(save):
    with pytest.raises(read.ReadError, match="no files here"):
        read.lines(save("", "_SUCCESS").parent)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_because_it_cannot_be_read_twice(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(read.ReadError, match="a pipe"):
        read.lines(tmp_path / "pipe")


@pytest.mark.parametrize("name", ["a.gz", "a.bz2", "a.xz", "a.zip"])
def test_half_a_download_or_a_wrong_ending_is_an_error(refusal, name):
    data = "".join(f"{n}\n" for n in range(1000)).encode()
    whole = SAVED_AS[name](data)
    assert "cannot be decompressed" in refusal(read.lines, whole[: len(whole) // 2], name)
    assert "cannot be decompressed" in refusal(read.lines, data, name)
    assert "name must end in" in refusal(read.lines, whole, "a.txt")


def test_a_zip_of_several_files_must_be_unpacked(refusal):
    assert refusal(read.lines, zipped(a="1", b="2"), "a.zip").startswith("holds 2 files")


def test_records_can_be_walked_again_elsewhere_and_in_another_folder(save, tmp_path, monkeypatch):
    for reader, text, records in CLEAN:
        monkeypatch.chdir(tmp_path)
        source = reader(save(text).name)
        monkeypatch.chdir(tmp_path.parent)
        assert list(source) == list(source) == list(pickle.loads(pickle.dumps(source))) == records


@pytest.mark.parametrize("reader", [reader for reader, _, _ in CLEAN])
def test_memory_does_not_grow_with_the_file(save, reader):
    def peak(size):
        top = {read.matrix: f"{BANNER}{size} 1 {size}\n", read.table: "a\tb\tc\n"}.get(reader, "")
        file = save(top + "".join(f"{n + 1}\t1\t5\n" for n in range(size)))
        tracemalloc.start()
        try:
            assert sum(1 for _ in reader(file)) == size
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(36_000) < 1.5 * peak(12_000)


def test_a_reader_feeds_a_job(save):
    job = Job(lambda _, line: [(w, 1) for w in words(line)], lambda w, ones: [(w, sum(ones))])
    result = run(job, read.lines(save("To be\r\nor not to be\r\n")), maps=2)
    assert dict(result) == {"to": 2, "be": 2, "or": 1, "not": 1}


def test_a_broken_link_is_reported(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "moved")
    with pytest.raises(read.ReadError, match=r"link: .*broken link"):
        read.lines(tmp_path / "link")


def test_a_long_text_in_place_of_a_path_is_no_file():
    with pytest.raises(read.ReadError, match="no such file or folder"):
        read.lines("to be or not to be " * 20)
