import gzip

import pytest

from course_lib import read

URL = "http://example.org/docs/a.html"
HTML = '<title>Menu</title><p>Café <a href="b.html">open</a>'
PAGE = read.Page("Café open", ("http://example.org/docs/b.html",), "Menu")


def record(kind, block, url=URL, content_type="application/http; msgtype=response"):
    target = f"WARC-Target-URI: {url}\r\n" if url else ""
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\n{target}Content-Type: {content_type}\r\n"
    return f"{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def response(body, *headers, status="200 OK", content_type="text/html"):
    head = "\r\n".join([f"HTTP/1.1 {status}", f"Content-Type: {content_type}", *headers, "", ""])
    return record("response", head.encode() + (body.encode() if isinstance(body, str) else body))


def chunked(data):
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (data[:9], data[9:], b""))


INFO = record("warcinfo", b"software: test\r\n", None, "application/warc-fields")
ZIPPED = gzip.compress(HTML.encode())
GZIP = "Content-Encoding: gzip"
SAME_PAGE = {
    "plain": response(HTML),
    "WARC 1.1": response(HTML).replace(b"WARC/1.0", b"WARC/1.1"),
    "wget's brackets": response(HTML).replace(URL.encode(), f"<{URL}>".encode()),
    "chunked": response(chunked(HTML.encode()), "Transfer-Encoding: chunked"),
    "compressed": response(ZIPPED, GZIP),
    "both": response(chunked(ZIPPED), "Transfer-Encoding: chunked", GZIP),
    "unpacked by the crawler": response(HTML, "Transfer-Encoding: chunked", GZIP),
    "charset in the header": response(
        HTML.encode("cp1252"), content_type="Text/HTML; charset=ISO-8859-1"
    ),
    "charset in the page": response(b'<meta charset="windows-1252">' + HTML.encode("cp1252")),
    "unknown charset": response(HTML, content_type="text/html; charset=none"),
    "resource": record("resource", HTML.encode(), content_type="text/html"),
}


@pytest.mark.parametrize("form", SAME_PAGE)
def test_a_page_is_the_same_however_it_was_served(save, form):
    assert list(read.pages(save(SAME_PAGE[form]))) == [(URL, PAGE)]


def test_only_the_pages_of_a_crawl_are_given_however_it_was_compressed(save):
    crawl = [
        INFO,
        record("request", b"GET / HTTP/1.1\r\n\r\n"),
        response("moved", status="301 Moved Permanently"),
        response("gone", status="404 Not Found"),
        response(b"\x89PNG", content_type="image/png"),
        response(HTML),
        record("metadata", b"fetchTimeMs: 5\r\n", content_type="application/warc-fields"),
        record("revisit", b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"),
        record("resource", b"log", "metadata://crawler/log", "text/plain"),
    ]
    for file in (
        save(b"".join(crawl), "plain.warc"),
        save(b"".join(map(gzip.compress, crawl)), "by record.warc.gz"),
        save(gzip.compress(b"".join(crawl)), "whole.warc.gz"),
    ):
        assert list(read.pages(file)) == [(URL, PAGE)]


def test_a_page_that_the_crawler_says_it_cut_is_read_as_far_as_it_goes(save):
    cut = response(ZIPPED[:-8], GZIP).replace(b"WARC-Type", b"WARC-Truncated: length\r\nWARC-Type")
    assert list(read.pages(save(cut))) == [(URL, PAGE)]


def test_a_wet_file_gives_text_without_links(save):
    wet = INFO + record("conversion", "Menu\nCafé <b>".encode(), content_type="text/plain")
    assert list(read.pages(save(wet))) == [(URL, read.Page("Menu\nCafé <b>"))]


def test_text_is_what_a_visitor_sees(save):
    html = (
        "<style>p {}</style><h1><b>M</b>ap &amp;\n reduce</h1><script>run()</script><!-- no -->"
        "<table><tr><td>one<td>two</table>three<br>four"
    )
    [(_, page)] = read.pages(save(response(html)))
    assert page.text == "Map & reduce\none\ntwo\nthree\nfour"


@pytest.mark.parametrize(
    ("html", "links"),
    [
        ('<a href="/z"></a><a href="../y#1"></a><a href=" /y#2 "></a>', ["/z", "/y"]),
        ('<a href="#top"></a><a href="a.html"></a><a href></a><a href="mailto:a@b"></a>', []),
        ('<base href="/other/"><a href="b?q=1&amp;r=2"></a>', ["/other/b?q=1&r=2"]),
        ('<a href="http://[your site]/"></a><a href="//example.org/c"></a>', ["/c"]),
    ],
)
def test_links_are_the_distinct_addresses_of_other_pages(save, html, links):
    [(_, page)] = read.pages(save(response(html)))
    assert page.links == tuple(f"http://example.org{link}" for link in links)


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_a_download_cut_anywhere_inside_a_record_is_an_error(refusal, name):
    pack = gzip.compress if name.endswith(".gz") else bytes
    first, second = pack(response(HTML)), pack(response(HTML))
    for kept in range(1, len(second) - len(b"\r\n\r\n")):
        assert refusal(read.pages, first + second[:kept], name).startswith("record "), kept


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HTML, "record 1: expected a line such as 'WARC/1.0'"),
        (INFO + response(HTML).replace(b"open", b"wide open"), "record 2: it does not end after"),
        (response(b"\x28\xb5", "Content-Encoding: zstd"), "record 1: its page is compressed with"),
        (response(ZIPPED[:-4], GZIP)[:-4] + ZIPPED[-4:], "record 1: it does not end after"),
        (response(ZIPPED[:-12], GZIP), "record 1: its compressed page is cut short"),
        (response(ZIPPED[:-8] + bytes(8), GZIP), "record 1: its compressed page is damaged"),
    ],
    ids=["no archive", "edited", "zstd", "wrong length", "cut page", "damaged page"],
)
def test_a_fault_is_named_with_its_record(refusal, capsys, content, message):
    assert refusal(read.pages, content).startswith(message)
    assert capsys.readouterr().err == ""
