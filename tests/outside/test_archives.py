"""HAR and WARC against other people's programs: warcio, Playwright and wget."""

import json
import shutil
import subprocess

from commands import ROOT, SHOP, output, serving
from playwright.sync_api import sync_playwright
from warcio.archiveiterator import ArchiveIterator

LLMS_TITLE = (ROOT / "samples" / "shop" / "llms.txt").read_text().splitlines()[0]


def ari(cassette):
    report = json.loads(output("score", cassette, "--format", "json"))
    return {check["id"]: check["result"] for check in report["ari"]["checks"]}, report["warnings"]


def test_warcio_reads_our_warc_and_its_digests_hold(tmp_path):
    output("export", SHOP, "-o", tmp_path / "shop.har")
    entries = json.loads((tmp_path / "shop.har").read_text())["log"]["entries"]
    expected = [(e["request"]["url"], e["response"]["status"], e["response"]["content"]["size"]) for e in entries]
    for name in ("shop.warc", "shop.warc.gz"):
        output("export", SHOP, "-o", tmp_path / name)
        responses = []
        with open(tmp_path / name, "rb") as file:
            for record in ArchiveIterator(file, check_digests="raise"):
                body = record.content_stream().read()
                assert record.digest_checker.passed
                if record.rec_type == "response":
                    url, status = record.rec_headers["WARC-Target-URI"], record.http_headers.get_statuscode()
                    responses.append((url, int(status), len(body)))
        assert responses == [answer for answer in expected if answer[1]]


def test_playwright_browses_our_har(tmp_path):
    output("export", SHOP, "-o", tmp_path / "shop.har")
    entries = json.loads((tmp_path / "shop.har").read_text())["log"]["entries"]
    url = next(entry["request"]["url"] for entry in entries if entry["request"]["url"].endswith("/products/oolong"))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        page.route_from_har(tmp_path / "shop.har", not_found="abort")
        page.goto(url)
        assert "oolong" in page.locator("h1").inner_text().lower()
        assert page.evaluate("fetch('/llms.txt').then(answer => answer.text())").startswith(LLMS_TITLE)


def test_what_playwright_and_wget_capture_is_imported(tmp_path):
    with serving("serve", SHOP) as url:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            with browser.new_context(record_har_path=tmp_path / "browser.har") as context:
                page = context.new_page()
                page.route(lambda asked: not asked.startswith(url), lambda route: route.abort())
                page.goto(url)
                page.goto(f"{url}/llms.txt")
        wget = ["wget", "--quiet", "--no-proxy", "--warc-file=wget", url, f"{url}/llms.txt"]
        subprocess.run(wget, check=True, cwd=tmp_path)
    for capture in ("browser.har", "wget.warc.gz"):
        output("import", tmp_path / capture, "-o", tmp_path / "site.cassette")
        states, warnings = ari(tmp_path / "site.cassette")
        assert (states["title"], states["llms-txt"], states["agents-md"]) == ("pass", "pass", "inconclusive")
        assert any("inconclusive for what the file lacks" in warning for warning in warnings)
