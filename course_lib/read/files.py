"""What all readers share: finding files, opening them, and saying what is wrong with one."""

import bz2
import glob
import gzip
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import IO, Any, Generic, TypeVar

Location = str | os.PathLike[str]
Record = TypeVar("Record", covariant=True)

DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


class ReadError(ValueError):
    """A file cannot be read as asked. The message names the file, the place and the cause."""


def problem(file: Path, line: int, cause: str) -> ReadError:
    return ReadError(f"{file}, line {line}: {cause}")


def excerpt(text: str) -> str:
    """`text` quoted for a message, and cut if it is long."""
    text = text.strip()
    return repr(text if len(text) <= 60 else text[:57] + "...")


@dataclass(frozen=True)
class Source(Generic[Record]):
    """The records of some files. Each walk reads them again, a piece at a time."""

    files: tuple[Path, ...]
    parse: Callable[[Path], Iterator[Record]] = field(repr=False)

    def __iter__(self) -> Iterator[Record]:
        return chain.from_iterable(map(self.parse, self.files))

    def __repr__(self) -> str:
        others = f" and {len(self.files) - 1} more" if len(self.files) > 1 else ""
        return f"<records of {self.files[0].name}{others}>"


@dataclass(frozen=True)
class Numbered(Generic[Record]):
    """A source's items, keyed 1, 2, 3... across its files, so that no two share a key."""

    source: Source[Record]

    def __iter__(self) -> Iterator[tuple[int, Record]]:
        return enumerate(self.source, 1)

    def __repr__(self) -> str:
        return repr(self.source)


def find(location: Location) -> tuple[Path, ...]:
    """The files that a file name, a folder or a glob pattern stands for, in order of name."""
    path = Path(location).expanduser()
    # A name that exists is never a pattern: "report [final].csv" is a file.
    if os.path.lexists(path):
        files = list(_files_in(path))
    else:
        matches = [Path(name) for name in glob.glob(str(path), recursive=True)]
        if not matches:
            raise ReadError(f"{path.absolute()}: no such file or folder. Check the name.")
        fixed = next(n for n, part in enumerate(path.parts) if glob.escape(part) != part)
        visible = (match for match in matches if not any(map(_is_hidden, match.parts[fixed:])))
        files = [file for match in visible for file in _files_in(match)]
    if not files:
        raise ReadError(f"{path}: no files here, apart from names that start with '.' or '_'.")
    # Absolute, so that a source outlives a change of the working folder.
    return tuple(sorted({file.absolute() for file in files}))


def _is_hidden(name: str) -> bool:
    # Hadoop's rule (_SUCCESS, _temporary, .part-0.crc), and what Windows and Office leave about.
    return name.startswith((".", "_", "~$")) or name.lower() in ("thumbs.db", "desktop.ini")


def _files_in(path: Path) -> Iterator[Path]:
    if path.is_dir():
        for child in path.iterdir():
            if not _is_hidden(child.name):
                yield from _files_in(child)
    elif path.is_file():
        yield path
    else:
        raise ReadError(f"{path}: a pipe, device or broken link. Save the data to a file first.")


@contextmanager
def _open_zip(file: Path, _mode: str) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(file) as archive:
        names = [
            member.filename
            for member in archive.infolist()
            if not member.is_dir() and not any(map(_is_hidden, member.filename.split("/")))
        ]
        if len(names) != 1:
            raise ReadError(f"{file}: holds {len(names)} files. Unpack it and read the folder.")
        try:
            stream = archive.open(names[0])
        except RuntimeError as error:  # A password, or a method that zipfile lacks.
            raise ReadError(f"{file}: {error}. Unpack it first.") from None
        with stream:
            yield stream


_OPENERS: dict[str, Callable[[Path, str], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zip,
}


@contextmanager
def open_bytes(file: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed as its name says."""
    try:
        with _OPENERS.get(file.suffix.lower(), open)(file, "rb") as stream:
            yield stream
    except DAMAGE as error:
        raise ReadError(f"{file}: {damaged(error)}") from None


def damaged(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"cannot be read: {error.strerror}."
    return f"cannot be decompressed ({error}). Check its name's ending, or fetch it again."


def text_lines(file: Path, encoding: str) -> Iterator[str]:
    """The file's lines without their endings, whether those are LF, CRLF or CR."""
    number = 0
    with open_bytes(file) as stream, io.TextIOWrapper(stream, encoding) as text:
        try:
            for number, line in enumerate(text, 1):
                if "\0" in line:
                    raise problem(file, number, _not_text("a zero byte", encoding))
                # Files joined with `cat` have a byte order mark at each seam.
                yield line.rstrip("\n").lstrip("\ufeff")
        except UnicodeDecodeError as error:
            # The decoder works a block ahead of the lines that it has handed over.
            number += len(error.object[: error.start + 1].splitlines())
            byte = f"byte 0x{error.object[error.start]:02x}"
            raise problem(file, number, _not_text(byte, encoding)) from None
        except UnicodeError as error:
            raise problem(file, number + 1, f"not {encoding} text: {error}.") from None
        except DAMAGE as error:
            raise problem(file, number + 1, damaged(error)) from None


def _not_text(found: str, encoding: str) -> str:
    return (
        f"{found} is not {encoding} text. Save the file as UTF-8 text, or name its encoding, "
        'such as encoding="cp1252" or encoding="utf-16". '
        f"A compressed file's name must end in one of {', '.join(_OPENERS)}."
    )
