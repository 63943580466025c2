"""Web archives: WARC files, and the WET files in which Common Crawl keeps their text."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from course_lib.read.files import (
    DAMAGE,
    Location,
    ReadError,
    Source,
    damaged,
    excerpt,
    find,
    open_bytes,
)
from course_lib.read.page import Page, from_html

_HTML = ("text/html", "application/xhtml+xml")
# Crawlers file their own logs and look-ups under these schemes.
_NOT_PAGES = ("metadata:", "urn:", "dns:", "whois:")


def pages(path: Location) -> Source[tuple[str, Page]]:
    """`(url, page)` for each HTML or plain-text page in WARC or WET files.

    Requests, redirects, error pages, images and the crawler's own records are passed over.
    """
    return Source(find(path), _pages)


class _BadRecordError(Exception):
    """The cause alone: the loop over the records adds the file and the place."""


@dataclass(frozen=True)
class _Strict:
    """warcio takes EOFError for the proper end, so it would accept half of a download."""

    stream: IO[bytes]

    def read(self, size: int = -1) -> bytes:
        try:
            return self.stream.read(size)
        except DAMAGE as error:
            raise _BadRecordError(damaged(error)) from None


def _pages(file: Path) -> Iterator[tuple[str, Page]]:
    from warcio.archiveiterator import WARCIterator
    from warcio.exceptions import ArchiveLoadFailed

    with open_bytes(file) as stream:
        archive = WARCIterator(_Strict(stream), no_record_parse=True)
        archive.INC_RECORD = ""  # Its printed warning becomes an error in _finish.
        number = 1
        try:
            for record in archive:
                url = record.rec_headers.get_header("WARC-Target-URI", "")
                try:
                    page = _page(archive, record, url)
                finally:  # A wrong length also spoils the page, and is the cause to name.
                    _finish(archive, record)
                if page is not None:
                    yield url, page
                number += 1
        except _BadRecordError as error:
            raise ReadError(f"{file}, record {number}: {error}") from None
        except ArchiveLoadFailed as error:
            found = excerpt(str(error).rpartition("first line:")[2])
            raise ReadError(
                f"{file}, record {number}: expected a line such as 'WARC/1.0', but found {found}. "
                "Give a WARC or WET file; a compressed one's name must end in .gz."
            ) from None


def _finish(archive: Any, record: Any) -> None:
    """Skip the rest of the record, and make sure that it was as long as it claimed."""
    if not record.rec_headers.get_header("Content-Length", "").isdecimal():
        raise _BadRecordError("it has no Content-Length: the file is cut short or damaged.")
    archive.read_to_end()
    if record.raw_stream.limit:
        raise _BadRecordError("the file ends inside this record. Fetch it again.")
    if archive.err_count:
        raise _BadRecordError(
            f"it does not end after the {record.length} bytes that its Content-Length gives. "
            "Fetch the file again, and do not save it from a text editor."
        )


def _page(archive: Any, record: Any, url: str) -> Page | None:
    from email.message import Message

    import webencodings

    if record.rec_type not in ("response", "resource", "conversion") or url.startswith(_NOT_PAGES):
        return None
    try:
        http = archive.loader.load_http_headers(
            record.rec_type, url, record.raw_stream, record.length
        )
    except EOFError:
        return None  # _finish reports it.
    if http and not http.get_statuscode().startswith("2"):
        return None
    record.http_headers = http
    identified = record.rec_headers.get_header("WARC-Identified-Payload-Type")
    declared = Message()
    declared["Content-Type"] = (
        (http.get_header("Content-Type") if http else record.content_type)
        or identified
        or "application/octet-stream"
    )
    kind = declared["Content-Type"].partition(";")[0].strip().lower()
    if kind not in (*_HTML, "text/plain"):
        return None
    body = _body(record)
    charset = webencodings.lookup(declared.get_content_charset(""))
    if kind in _HTML:
        return from_html(url, webencodings.decode(body, charset)[0] if charset else body)
    return Page(webencodings.decode(body, charset or "utf-8")[0])


def _body(record: Any) -> bytes:
    from warcio.bufferedreaders import BufferedReader

    http = record.http_headers
    coding = http.get_header("Content-Encoding", "").lower() if http else ""
    # warcio would hand these over still compressed.
    if coding in ("br", "zstd", "compress") and coding not in BufferedReader.DECOMPRESSORS:
        fix = "Install brotlicffi." if coding == "br" else "Crawl with Accept-Encoding: gzip."
        raise _BadRecordError(f"its page is compressed with {coding!r}. {fix}")
    if coding not in ("gzip", "x-gzip"):
        return bytes(record.content_stream().read())
    # warcio would pass off a damaged page as text, or stop halfway through it.
    http.remove_header("Content-Encoding")
    return _gunzip(record.content_stream().read(), "WARC-Truncated" in record.rec_headers)


def _gunzip(body: bytes, truncated: bool) -> bytes:
    if not body.startswith(b"\x1f\x8b"):
        return body  # Some crawlers unpack the page and keep its header.
    unpacker = zlib.decompressobj(wbits=31)
    try:
        page = unpacker.decompress(body)
    except zlib.error as error:
        raise _BadRecordError(f"its compressed page is damaged ({error}).") from None
    if not (unpacker.eof or truncated):
        raise _BadRecordError("its compressed page is cut short.")
    return page
