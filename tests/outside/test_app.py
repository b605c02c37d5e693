"""The server's pages in Chromium, used as a newcomer would, with axe-core run on each."""

import functools
import http.server
import itertools
import os
import re
import shutil
import socket
import threading
from pathlib import Path

import pytest
from commands import BAD, SHOP, output, serving
from playwright.sync_api import expect, sync_playwright

NOINDEX = '<meta name="robots" content="noindex">'
TOPICS = ["brewing", "storing", "tasting"]
expect.set_options(timeout=120_000)


def write_site(folder, docs_head=""):
    menu = "".join(f'<a href="/docs/{topic}/">{topic}</a> ' for topic in TOPICS)
    for path in ["", *(f"docs/{topic}" for topic in TOPICS)]:
        (folder / path).mkdir(parents=True, exist_ok=True)
        (folder / path / "index.html").write_text(
            f'<!doctype html>\n<html lang="en">\n<title>Tea {path}</title>\n{docs_head if path else ""}\n'
            f"<nav>{menu}</nav>\n<main><h1>Tea {path}</h1><p>{'All about the leaves of the tea plant. ' * 30}</main>"
        )


@pytest.fixture
def sitemap_answers():
    """A test clears this to keep a scan waiting."""
    event = threading.Event()
    event.set()
    yield event
    event.set()


@pytest.fixture
def site(tmp_path, sitemap_answers):
    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/sitemap.xml":
                sitemap_answers.wait()
            super().do_GET()

    write_site(tmp_path / "site")
    handler = functools.partial(Handler, directory=tmp_path / "site")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(params=[320, 1280], ids=["phone", "desktop"])
def page(request, tmp_path):
    with (
        serving("api", "--port", 0, "--allow-private", "--dir", tmp_path / "scans") as app,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=app, viewport={"width": request.param, "height": 800})
        page.set_default_timeout(120_000)
        page.goto("/")
        yield page


def assert_usable(page):
    """Nothing spills sideways, and axe-core finds no serious fault in either theme."""
    page.evaluate("document.querySelectorAll('details:not(.check)').forEach(row => row.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.evaluate(Path(os.environ["AXE"]).read_text())
    for theme in ("dark", "light"):
        page.emulate_media(color_scheme=theme)
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        serious = [fault for fault in found if fault["impact"] in ("serious", "critical")]
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in serious] == []


def scan(page, address):
    page.get_by_label("Address").fill(address)
    page.get_by_role("button", name="Scan").click()


def follow(page, link):
    page.get_by_role("link", name=link, exact=True).first.click()


def test_a_wrong_address_gives_the_form_again(page):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        for address, cause in [("htp://tea.example", "use http://"), (f"http://127.0.0.1:{port}", "refused")]:
            scan(page, address)
            expect(page.get_by_role("alert")).to_contain_text(cause)
            expect(page.get_by_label("Address")).to_have_value(address)
    assert_usable(page)
    assert page.goto("/report/tea.example.html").status == 404
    assert_usable(page)
    follow(page, "Back to all sites")
    expect(page.get_by_label("Address")).to_be_empty()


def test_a_scan_shows_its_progress_and_takes_the_chosen_pages(page, site, sitemap_answers):
    sitemap_answers.clear()
    page.get_by_role("combobox", name="Pages").select_option(label="Every page")
    scan(page, site)
    expect(page.locator("#tally")).to_contain_text("requests so far are answered")
    assert_usable(page)
    sitemap_answers.set()
    expect(page.locator("#pages")).to_contain_text("4 pages found and 4 recorded")
    follow(page, "All sites")
    expect(page.locator("tbody tr")).to_contain_text("every page")


def test_a_rescan_leads_to_the_line_that_changed(page, site, tmp_path):
    scan(page, site)
    expect(page).to_have_url(re.compile(r"/report/.*\?at="))
    first = page.url
    assert_usable(page)

    page.locator("#checks").get_by_label("Fail").check()
    states = page.locator("#checks details:visible").evaluate_all("rows => rows.map(row => row.dataset.state)")
    assert set(states) == {"fail"}

    write_site(tmp_path / "site", NOINDEX)
    follow(page, "All sites")
    scan(page, site)
    expect(page).to_have_url(re.compile(r"/report/.*\?at="))
    assert page.url != first
    page.get_by_label("page.indexable").check()
    expect(page.locator("#pages .section:visible > summary > code")).to_have_text(["/docs/"])

    follow(page, "What changed")
    expect(page.locator("h1")).to_contain_text("worse")
    expect(page.locator(".event").first).to_contain_text(NOINDEX)
    assert_usable(page)

    follow(page, "History")
    step = page.locator(".step").last
    expect(step.get_by_text(NOINDEX).first).to_be_hidden()
    step.locator("> summary").click()
    expect(step.get_by_text(NOINDEX).first).to_be_visible()
    assert_usable(page)

    follow(page, "Compare")
    assert_usable(page)
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("h1")).to_contain_text("worse")

    follow(page, "All sites")
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.locator("tbody tr")).to_contain_text("2 scans")
    assert_usable(page)


def test_a_history_of_mixed_scans_marks_the_worse_release(page, site, tmp_path):
    for pages, head in [("50 pages", ""), ("Scores only", ""), ("50 pages", NOINDEX)]:
        write_site(tmp_path / "site", head)
        page.goto("/")
        page.get_by_role("combobox", name="Pages").select_option(label=pages)
        scan(page, site)
        expect(page).to_have_url(re.compile(r"/report/.*\?at="))
    expect(page.locator(".notice").first).to_contain_text("3 pages in /docs/ are noindex")
    follow(page, "History")
    expect(page.locator(".chart .worse")).to_have_count(1)
    expect(page.locator(".step > summary").last).to_contain_text("Worse")
    assert_usable(page)
    follow(page, "All sites")
    expect(page.locator("tbody tr")).to_contain_text("Worse")
    expect(page.locator("tbody .badge.pass")).to_have_count(0)


def open_file(page, path, html):
    path.write_text(html)
    page.goto(path.as_uri())


def add_links(file, targets):
    file.write_text(file.read_text() + "".join(f'\n<a href="{target}">More</a>' for target in targets))


def test_a_page_is_found_by_any_spelling_and_shows_its_own_evidence(page, tmp_path):
    write_site(tmp_path / "site", NOINDEX)
    home = tmp_path / "site" / "index.html"
    posts = [f"post-{number}.html" for number in range(1, 31)]
    for post in posts:
        shutil.copy(home, home.with_name(post))
        add_links(home.with_name(post), [f"/gone-{post}"])
    add_links(home, posts)
    report = output("record", tmp_path / "site", "-o", tmp_path / "a.cassette", "--format", "html")
    open_file(page, tmp_path / "report.html", report)
    paths = page.locator(".page:visible > summary > code")
    find = page.get_by_label("Find a page")

    find.fill("https://tea.example/post-23.html#top")
    expect(paths).to_have_text(["/post-23.html"])
    expect(page.locator(".page:visible li")).to_have_text([re.compile("^/gone-post-23.html answers 404")])
    expect(page.locator(".page:visible pre").last).to_contain_text("All about the leaves")
    for spelling in ["https://tea.example/docs/brewing/index.html", "tea.example/docs/brewing", "/docs/brewing/#top"]:
        find.fill(spelling)
        expect(paths).to_have_text(["/docs/brewing/"])
    find.fill("https://tea.example/")
    expect(paths).to_have_text(["/"])

    page.get_by_label("page.links").check()
    page.get_by_label("Sort by").select_option("path")
    find.fill("POST 3")
    expect(paths).to_have_text([f"/post-{number}.html" for number in (3, 13, 23, 30)])
    assert_usable(page)
    page.get_by_label("page.indexable").check()
    expect(page.get_by_role("status")).to_contain_text("0 of")
    find.fill("docs tasting")
    follow(page, "page.indexable")
    expect(page.locator("[id='check-page.indexable']")).to_be_visible()


def test_a_diff_shows_every_dead_link_and_the_reading(page, tmp_path):
    site, old, new = tmp_path / "site", tmp_path / "old.cassette", tmp_path / "new.cassette"
    write_site(site)
    output("record", site, "-o", old)
    dead = [f"/gone-{number}" for number in range(7)]
    add_links(site / "docs/brewing/index.html", dead[:4])
    add_links(site / "docs/storing/index.html", dead[4:])
    home = site / "index.html"
    home.write_text(home.read_text().replace("</main>", "<p>Warm the pot first.</main>"))
    output("record", site, "-o", new)
    open_file(page, tmp_path / "diff.html", output("diff", old, new, "--format", "html"))
    expect(page.locator(".event h3").first).to_contain_text("2 pages in /docs/ have 7 new dead links")
    for target in dead:
        expect(page.locator(".event li", has_text=f"{target} answers 404")).to_be_visible()
    expect(page.locator(".readings ins")).to_have_text("Warm the pot first.")
    assert_usable(page)


def test_a_history_of_thirty_scans_has_a_readable_axis(page, tmp_path):
    open_file(page, tmp_path / "history.html", output("history", *[SHOP] * 29, BAD, "--format", "html"))
    expect(page.locator(".step")).to_have_count(30)
    chart = page.locator(".chart").bounding_box()
    boxes = [label.bounding_box() for label in page.locator(".chart text").all()]
    assert all(box["x"] >= chart["x"] and box["x"] + box["width"] <= chart["x"] + chart["width"] for box in boxes)
    axis = [box for box in boxes if box["y"] == boxes[-1]["y"]]
    assert len(axis) >= 5
    assert all(left["x"] + left["width"] + 8 < right["x"] for left, right in itertools.pairwise(axis))
