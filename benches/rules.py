"""What twenty rules add to the score of 500 pages: `python3 benches/rules.py BINARY`.

It builds two sites: light pages of documentation, and the real product pages in $SITETAPE_CORPUS.
"""

import gzip
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

PAGES = 500
RUNS = 7

# Each covers every page, which is the worst case.
RULES = [
    "status = true; equals = 200",
    "size = true; max = 5_000_000",
    "header = 'content-type'; contains = 'text/html'",
    "header = 'x-robots-tag'; count = 0",
    "check = 'page.markdown'",
    "check = 'page.canonical'",
    "select = 'h1'; count = 1",
    "select = 'title'; matches = '.{10}'",
    "select = 'meta[name=description]'; attribute = 'content'; matches = '.{50}'",
    "select = 'link[rel=canonical]'; attribute = 'href'; matches = '^https://'",
    "select = '.price'; matches = '\\d'",
    "select = '#content'",
    "select = 'img:not([alt])'; count = 0",
    "select = 'a[href*=staging]'; count = 0",
    "select = 'main h2 + p'",
    "select = 'form:has(button)'",
    "jsonld = '$..price'; min = 0",
    "jsonld = '$.name'",
    "contains = '©'",
    "lacks = '\\{\\{|\\[object Object\\]'",
]


def light_pages() -> list[bytes]:
    menu = "".join(f"<li><a class=item href=/pages/{number}.html>Topic {number}</a>" for number in range(40))
    sections = "<h2>A step</h2><p>Open the dashboard, choose <b>Monitors</b>, and add the address to watch.</p>" * 30
    head = (
        '<title>Monitors | Acme</title><script type=application/ld+json>{"@type": "TechArticle", "name": "A"}</script>'
    )
    body = f"<nav><ul>{menu}</ul></nav><main id=content><h1>Monitors</h1>{sections}</main><footer>© Acme</footer>"
    return [f"<!doctype html><html lang=en><meta charset=utf-8>{head}{body}".encode()]


def real_pages() -> list[bytes]:
    files = sorted(Path(os.environ["SITETAPE_CORPUS"], "product-pages").glob("*.gz"))
    return [gzip.decompress(file.read_bytes()) for file in files]


def cpu_seconds(*command: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(binary: str, name: str, pages: list[bytes], work: Path) -> None:
    (work / "site/pages").mkdir(parents=True)
    for number in range(PAGES):
        (work / f"site/pages/{number}.html").write_bytes(pages[number % len(pages)] + f"<p>Page {number}".encode())
    links = "".join(f"<a href=/pages/{number}.html>Page {number}</a>" for number in range(PAGES))
    (work / "site/index.html").write_text(f"<!doctype html><title>Acme</title><h1>Acme</h1>{links}")
    tables = [f"[rules.r{number}]; pages = '/pages/*'; {keys}; " for number, keys in enumerate(RULES)]
    (work / "rules.toml").write_text("".join(tables).replace("; ", "\n"), encoding="utf-8")
    cassette = work / "site.cassette"
    # The pages are named, since real ones link to much that isn't here.
    named = [f"--page=/pages/{number}.html" for number in range(PAGES)]
    cpu_seconds(binary, "record", work / "site", "--as=https://acme.example", "--pages=0", *named, "-o", cassette)

    score = [binary, "score", "--format=json"]
    runs = [
        (cpu_seconds(*score, cassette), cpu_seconds(*score, "--config", work / "rules.toml", cassette))
        for _ in range(RUNS)
    ]
    plain, ruled = map(min, zip(*runs, strict=True))
    print(f"{name}: {plain * 1000:.0f} ms of CPU, and {ruled * 1000:.0f} ms with the rules ({ruled / plain - 1:+.0%})")


if __name__ == "__main__":
    for name, pages in [("light pages", light_pages()), ("real product pages", real_pages())]:
        with tempfile.TemporaryDirectory() as folder:
            measure(sys.argv[1], name, pages, Path(folder))
