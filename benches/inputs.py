"""The sites that the benchmark measures: real ones from the corpus, and generated ones of any size."""

import csv
import gzip
import json
import os
import re
import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ORIGIN = "https://tea.example"
REFRESH = re.compile(rb"""<meta http-equiv=["']?refresh""", re.IGNORECASE)
LINK = re.compile(rb"""(<(?:a|base|link)\s[^>]*?href=)("[^"]*"|'[^']*'|[^\s>]+)""", re.IGNORECASE)


def corpus() -> Path:
    return Path(os.environ["SITETAPE_CORPUS"])


def real_sites(work: Path, further: list[Path]) -> Iterator[tuple[Path, str]]:
    """For each further build and each site's last deploy in the corpus: a folder with it in `dist`, and its address."""
    for number, build in enumerate(further, 1):
        yield shutil.copytree(build, work / f"site-{number}/dist").parent, f"{ORIGIN}/"
    with (corpus() / "deploys/real.tsv").open() as table:
        last = {row["site"]: row for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)}
    for name, row in last.items():
        dist = work / name / "dist"
        clone = ["git", "clone", "--quiet", "--branch", row["new"], corpus() / f"deploys/{name}.bundle", dist]
        subprocess.run(clone, check=True, capture_output=True)
        yield dist.parent, row["url"]


def pages_of(build: Path) -> list[Path]:
    """Its HTML files, without the redirects. Some builds have more of those than of pages."""
    return sorted(page for page in build.rglob("*.html") if not REFRESH.search(page.read_bytes()))


def typical_page(dist: Path) -> Path:
    """A page that is larger than most, and that may be indexed."""
    pages = sorted(pages_of(dist), key=lambda page: page.stat().st_size)
    return next(page for page in pages[len(pages) * 3 // 4 :] if b"noindex" not in page.read_bytes())


def edit(page: Path) -> None:
    """Adds a sentence with a link to the end of a page's content."""
    text = page.read_bytes()
    end = b"</main>" if b"</main>" in text else b"</body>"
    page.write_bytes(text.replace(end, b'<p>This was <a href="https://news.example/">announced</a> today.' + end, 1))


def write_site(dist: Path, origin: str, pages: Iterator[tuple[str, bytes]]) -> None:
    urls = []
    for path, page in pages:
        file = dist / (path[1:] or "index.html")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(page)
        urls.append(f"<url><loc>{origin}{path}</loc></url>\n")
    sitemap = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{"".join(urls)}</urlset>'
    (dist / "sitemap.xml").write_text(sitemap)


def path_of(number: int) -> str:
    return f"/section-{number % 12}/page-{number}.html" if number else "/"


def light_pages(count: int) -> Iterator[tuple[str, bytes]]:
    """Pages of 2 kB, each with a menu, a link to the next one and text of its own."""
    menu = "".join(f"<li><a href={path_of(number)}>Topic {number}</a>" for number in range(12))
    for number in range(count):
        steps = (f"<h2>Step {step}</h2><p>Steep batch {number * step} until its leaves open.</p>" for step in range(20))
        head = f"<!doctype html><html lang=en><meta charset=utf-8><title>Tea {number}</title>"
        main = f"<h1>Tea {number}</h1>{''.join(steps)}<a href={path_of((number + 1) % count)}>Next</a>"
        yield path_of(number), f"{head}<nav><ul>{menu}</ul></nav><main>{main}</main>".encode()


def sample_site(build: Path, count: int, dist: Path) -> None:
    """Copies that many pages, taken evenly, and nothing else. So each has broken assets, and most have dead links."""
    pages = pages_of(build)
    if len(pages) < count:
        raise SystemExit(f"{build} has {len(pages)} pages; name a build with at least {count}")
    for page in [build / "index.html", *(pages[number * len(pages) // count] for number in range(count))]:
        copy = dist / page.relative_to(build)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(page, copy)


def heavy_pages(count: int, size: int) -> Iterator[tuple[str, bytes]]:
    """The twelve real product pages nearest to that size in turn, with their links turned to each other."""
    files = sorted((corpus() / "product-pages").glob("*.gz"))
    files.sort(key=lambda file: abs(len(gzip.decompress(file.read_bytes())) - size))
    pages = (gzip.decompress(file.read_bytes()).replace(b"\0", b"") for file in files[:12])
    templates = [LINK.sub(rb"\1\0", page).split(b"\0") for page in pages]
    for number in range(count):
        *pieces, last = templates[number % 12]
        # A menu of a hundred pages, and a few neighbours.
        targets = (path_of((link if link % 20 else number + link) % count) for link in range(len(pieces)))
        links = (b'%s"%s"' % (piece, target.encode()) for piece, target in zip(pieces, targets, strict=True))
        yield path_of(number), b"".join(links) + last + b"<p>Page %d</p>" % number


def write_shop(dist: Path, origin: str, items: int, price: str) -> None:
    """A feed whose items all have that price, and their pages, which keep theirs."""
    offer = '{"@type": "Offer", "price": "8.50", "priceCurrency": "EUR", "availability": "InStock"}'
    markup = f'<script type=application/ld+json>{{"@type": "Product", "name": "Tea", "offers": {offer}}}</script>'
    page = f"<title>Tea</title>{markup}<main><h1>Tea</h1><p class=price>8.50 €<button>Add to cart</button></main>"
    paths = [f"/products/tea-{number}.html" for number in range(items)]
    home = "<title>Shop</title><h1>Shop</h1>" + "".join(f"<a href={path}>Tea</a>" for path in paths[:10])
    write_site(dist, origin, iter([("/", home.encode()), *((path, page.encode()) for path in paths)]))
    with (dist / "feed.xml").open("w") as feed:
        feed.write('<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0"><channel>\n')
        for number, path in enumerate(paths):
            feed.write(
                f"<item><g:id>tea-{number}</g:id><title>Tea {number}</title><link>{origin}{path}</link>"
                f"<description>Whole leaves from garden {number}, picked by hand in spring.</description>"
                f"<g:brand>Leafwright</g:brand><g:image_link>{origin}/{number}.jpg</g:image_link>"
                f"<g:availability>in_stock</g:availability><g:price>{price} EUR</g:price></item>\n"
            )
        feed.write("</channel></rss>")


def write_sources(repository: Path, count: int) -> None:
    """A repository of files that have nothing to do with its site."""
    for number in range(count):
        file = repository / f"services/service-{number % 500}/module_{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"LIMIT = {number}\n")
    (repository / ".gitignore").write_text("/.sites\n/dist\n/log\n")
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main"], cwd=repository, check=True)


def commit_site(repository: Path, build: Path) -> Path:
    """Makes a build the repository's `site`, in place of any other, and gives a page of it."""
    shutil.rmtree(repository / "site", ignore_errors=True)
    shutil.copytree(build, repository / "site", ignore=shutil.ignore_patterns(".git"))
    commit(repository)
    return typical_page(repository / "site")


def commit(repository: Path) -> None:
    git = ["git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@tea.example", "-c", "gc.auto=0"]
    for command in [["add", "--all"], ["commit", "--quiet", "--message=Change the site"]]:
        subprocess.run([*git, *command], cwd=repository, check=True)


class QuietHandler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        """Stands in for the model that `judge` asks."""
        self.rfile.read(int(self.headers.get("content-length", 0)))
        if self.path != "/v1/chat/completions":
            self.send_error(405)
            return
        verdict = json.dumps({"verdict": "partial", "reason": "It found no cart."})
        answer = json.dumps({"choices": [{"message": {"content": verdict}, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("content-length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, *_: object) -> None:
        """A client may close its connection at any time."""


@contextmanager
def served(dist: Path) -> Iterator[str]:
    with Server(("127.0.0.1", 0), partial(QuietHandler, directory=dist)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
