#!/usr/bin/env python3
"""Times record, score and diff of a whole site of real markup, served by nginx on loopback.

    SITETAPE_CORPUS=… benches/crawl.py BINARY PAGES KILOBYTES

The pages are the corpus's product pages nearest to that size, with their links turned to each other.
SITETAPE_NGINX names the server if it is not on the PATH. If siteone-crawler is on the PATH, it is timed too.
"""

import gzip
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

LINK = re.compile(rb"""(<(?:a|base|link)\s[^>]*?href=)("[^"]*"|'[^']*'|[^\s>]+)""", re.IGNORECASE)
NGINX_CONF = """daemon off; master_process off; pid nginx.pid; error_log stderr crit; events {}
http { access_log off; types { text/html html; application/xml xml; } client_body_temp_path tmp;
  fastcgi_temp_path tmp; proxy_temp_path tmp; scgi_temp_path tmp; uwsgi_temp_path tmp;
  server { listen 127.0.0.1:%d; root public; charset utf-8; } }"""
NOINDEX = b'<meta name="robots" content="noindex">'


def real_pages(kilobytes: int) -> list[list[bytes]]:
    """The twelve pages nearest to that size, each split at the targets of its links."""
    folder = Path(os.environ["SITETAPE_CORPUS"], "product-pages")
    pages = [gzip.decompress(file.read_bytes()) for file in sorted(folder.glob("*.gz"))]
    pages.sort(key=lambda page: abs(len(page) - 1000 * kilobytes))
    return [LINK.sub(rb"\1\0", page.replace(b"\0", b"")).split(b"\0") for page in pages[:12]]


def build(public: Path, origin: str, count: int, kilobytes: int, head: bytes) -> int:
    """Writes the site, with `head` in each page's head, and returns the mean size of a page."""
    templates, size = real_pages(kilobytes), 0
    paths = ["/"] + [f"/section-{number % 12}/page-{number}.html" for number in range(1, count)]
    for number, path in enumerate(paths):
        *pieces, last = templates[number % 12]
        # A menu of a hundred pages, and a few neighbours.
        targets = (paths[(link if link % 20 else number + link) % count] for link in range(len(pieces)))
        page = (
            b"".join(b'%s"%s"' % (piece, target.encode()) for piece, target in zip(pieces, targets, strict=True)) + last
        )
        page = page.replace(b"</head>", head + b"</head>", 1) + b"<p>Page %d</p>" % number
        file = public / (path[1:] or "index.html")
        file.parent.mkdir(parents=True, exist_ok=True)
        size += file.write_bytes(page)
    urls = "".join(f"<url><loc>{origin}{path}</loc></url>\n" for path in paths)
    (public / "sitemap.xml").write_text(f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>')
    return size // count


@contextmanager
def nginx(folder: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "nginx.conf").write_text(NGINX_CONF % port)
    server = subprocess.Popen([os.environ.get("SITETAPE_NGINX", "nginx"), "-p", folder, "-c", "nginx.conf"])
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


def measure(name: str, folder: Path, *command: str) -> None:
    started = time.monotonic()
    with (folder / f"{name}.txt").open("w") as output:
        child = subprocess.Popen(command, cwd=folder, stdout=output, stderr=subprocess.STDOUT)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit((folder / f"{name}.txt").read_text())
    cpu, wall = usage.ru_utime + usage.ru_stime, time.monotonic() - started
    print(f"{name:<16}{cpu:8.2f} s CPU{wall:8.2f} s wall{usage.ru_maxrss / 1024:7.0f} MiB", flush=True)


def main(binary: str, count: int, kilobytes: int) -> None:
    with tempfile.TemporaryDirectory() as name, nginx(folder := Path(name)) as origin:
        size = build(folder / "public", origin, count, kilobytes, b"")
        print(f"{count} pages of {size // 1000} kB")
        if peer := shutil.which("siteone-crawler"):
            options = "--workers=8 --max-reqs-per-sec=100000 --no-cache --disable-all-assets --max-visited-urls=100000"
            measure("SiteOne", folder, peer, f"--url={origin}/", *options.split())
        measure("record", folder, binary, "record", origin, "--pages", "all", "-o", "old.cassette")
        measure("score", folder, binary, "score", "old.cassette")
        build(folder / "public", origin, count, kilobytes, NOINDEX)
        measure("record --like", folder, binary, "record", origin, "--like", "old.cassette", "-o", "new.cassette")
        measure("diff, all moved", folder, binary, "diff", "old.cassette", "new.cassette")
        print(f"The cassette has {(folder / 'old.cassette').stat().st_size / 1e6:.1f} MB.")
        print((folder / "diff, all moved.txt").read_text())


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(str(Path(sys.argv[1]).resolve()), int(sys.argv[2]), int(sys.argv[3]))
