"""Reading one student's files out of a zip, within bounds. No path in a zip is ever used as one."""

import io
import re
import stat
import unicodedata
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from posixpath import basename, dirname, splitext
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from autograder.platforms import naming
from autograder.platforms.text import printable

MB = 1 << 20
FILE_LIMIT = 100 * MB
STUDENT_LIMIT = 250 * MB
FILES_PER_STUDENT = 200
ENTRIES_PER_ZIP = 50_000
NESTING = 2

# ValueError covers names that are not text; RuntimeError, passwords and unknown methods.
DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError)
_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1


class Refused(Exception):
    """Why one file stays in the zip."""


@dataclass(frozen=True)
class File:
    """`name` is safe on any disk. The bytes wait at `stored`."""

    name: str
    stored: Path
    upload: int
    saved: tuple[int, ...]


@dataclass
class Unpacker:
    """Gathers one student's files in `folder`, under numbers."""

    folder: Path
    files: list[File] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    size: int = 0

    def add(self, archive: ZipFile, info: ZipInfo, path: str, upload: int, depth: int = 0) -> None:
        try:
            data = self._read(archive, info)
            # What comes out of a student's zip is kept; only the outermost zip is kept as well.
            if depth == 0 or not naming.is_zip(path):
                stored = self.folder / str(len(self.files))
                stored.write_bytes(data)
                self.files.append(File(safe_name(path), stored, upload, info.date_time))
            if naming.is_zip(path):
                self._open(data, upload, depth + 1)
        except Refused as cause:
            self.refusals.append(printable(f"{path[-200:]}: {cause}."))

    def _read(self, archive: ZipFile, info: ZipInfo) -> bytes:
        check(info)
        if info.file_size > FILE_LIMIT:
            raise Refused(f"{info.file_size / MB:.1f} MB, over the limit of {FILE_LIMIT // MB} MB")
        if self.size + info.file_size > STUDENT_LIMIT:
            raise Refused(f"over the limit of {STUDENT_LIMIT // MB} MB for one student")
        if len(self.files) >= FILES_PER_STUDENT:
            raise Refused(f"over the limit of {FILES_PER_STUDENT} files for one student")
        self.size += info.file_size
        try:
            with archive.open(info) as stream:
                # Without a size, zipfile inflates everything before it looks at the stated one.
                return stream.read(info.file_size + 1)
        except (*DAMAGE, OSError) as error:
            raise Refused(f"damaged in the zip ({error})") from None

    def _open(self, data: bytes, upload: int, depth: int) -> None:
        """Takes the notebooks and the modules beside them, and leaves data and environments."""
        if depth > NESTING:
            raise Refused(f"zips are opened only {NESTING} deep")
        # Counted beforehand, since merely listing millions of entries fills the memory.
        if data.count(b"PK\x01\x02") > ENTRIES_PER_ZIP:
            raise Refused(f"not opened, as it holds over {ENTRIES_PER_ZIP} files")
        try:
            archive = ZipFile(io.BytesIO(data))
        except DAMAGE as error:
            raise Refused(f"cannot be opened ({error})") from None
        found = [(path, info) for path, info in members(archive) if not naming.is_litter(path)]
        homes = {dirname(path) for path, _ in found if naming.is_notebook(path)}
        wanted = [
            (path, info)
            for path, info in found
            if naming.is_notebook(path)
            or (naming.is_zip(path) and not homes)
            or (path.endswith(".py") and dirname(path) in homes)
        ]
        wanted.sort(key=lambda one: (not naming.is_notebook(one[0]), one[0].count("/")))
        for path, info in wanted:
            # Empty zips cost no bytes and leave no file, so each entry is charged its header.
            self.size += 4096
            if self.size > STUDENT_LIMIT or len(self.refusals) >= FILES_PER_STUDENT:
                raise Refused("the rest is left unopened, as it is over the limits for one student")
            self.add(archive, info, path, upload, depth)


def check(info: ZipInfo) -> None:
    """Raises `Refused` unless this is an ordinary file that can be read safely."""
    if naming.escapes(_path(info)):
        raise Refused("its path leads out of the folder")
    if stat.S_ISLNK(info.external_attr >> 16):
        raise Refused("a link, not a file")
    if info.flag_bits & _ENCRYPTED_FLAG:
        raise Refused("needs a password")
    # zipfile cannot bound the memory that the other methods take.
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise Refused("compressed by an unusual method")


def members(archive: ZipFile) -> list[tuple[str, ZipInfo]]:
    found = ((_path(info), info) for info in archive.infolist())
    return [(path, info) for path, info in found if path and not path.endswith("/")]


def _path(info: ZipInfo) -> str:
    path = info.filename
    if not info.flag_bits & _UTF8_FLAG:
        # Many programs write UTF-8 without saying so, and zipfile then reads code page 437.
        with suppress(UnicodeError):
            path = path.encode("cp437").decode()
    return unicodedata.normalize("NFC", path).replace("\\", "/")


def safe_name(path: str) -> str:
    name = re.sub(r'[<>:"|?*]', "_", printable(basename(path))).strip(". ") or "file"
    if re.match(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", name, re.IGNORECASE):
        name = f"_{name}"
    stem, ending = splitext(name)
    return stem.encode()[-150:].decode(errors="ignore") + ending[:12]
