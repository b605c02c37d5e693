"""Real sites, replayed to other people's clients: wget, Chromium and the scanner afdocs."""

import contextlib
import http.cookiejar
import json
import os
import re
import shutil
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest
from commands import output, serving
from playwright.sync_api import sync_playwright

SITES = os.environ.get("SITETAPE_SITES")
ACME = "https://www.acme.example"
DIRECT = urllib.request.ProxyHandler({})
pytestmark = pytest.mark.skipif(not SITES, reason="needs SITETAPE_SITES")


@contextlib.contextmanager
def live(name):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    command = ["bash", Path(SITES, name, "run"), str(address[1])]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while True:
                assert server.poll() is None, f"{name} stopped before it served"
                with contextlib.suppress(OSError), socket.create_connection(address):
                    break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{address[1]}"
        finally:
            server.terminate()


def test_wget_finds_every_page_of_a_company_site(tmp_path):
    cassette = tmp_path / "company.cassette"
    with live("company") as site:
        output("record", site, "--as", ACME, "--pages", "all", "--assets", "-o", cassette)
        sitemap = urllib.request.build_opener(DIRECT).open(f"{site}/sitemap.xml").read().decode()
    paths = re.findall(f"<loc>{ACME}/(.*?)</loc>", sitemap)
    assert len(paths) == 78
    with serving("serve", cassette, "--strict") as mock:
        flags = ["--quiet", "--no-config", "--no-proxy", "--recursive", "--level=inf", "--no-host-directories"]
        subprocess.run(["wget", *flags, mock], cwd=tmp_path, check=True)
    assert [path for path in paths if not (tmp_path / path / "index.html").is_file()] == []


def test_chromium_draws_a_page_of_docs_with_no_failed_request(tmp_path):
    cassette = tmp_path / "docs.cassette"
    with live("docs") as site:
        output("record", site, "--as", "https://docs.example.test", "--assets", "-o", cassette)
    with serving("serve", cassette, "--strict") as mock, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        context, outcomes = browser.new_context(), {}
        context.route(lambda url: not url.startswith(f"{mock}/"), lambda route: route.abort())
        context.on("response", lambda response: outcomes.update({response.url: response.status}))
        context.on("requestfailed", lambda request: outcomes.update({request.url: request.failure}))
        page = context.new_page()
        page.goto(f"{mock}/guide/usage/", wait_until="networkidle")
        assert page.locator(".md-header").evaluate("header => getComputedStyle(header).position") == "sticky"
        # Search needs the page's script, its worker and its index.
        page.locator(".md-search__input").press_sequentially("usage")
        page.locator(".md-search-result__link").first.wait_for()
    own = {url: outcome for url, outcome in outcomes.items() if url.startswith(f"{mock}/")}
    assert len(own) >= 5 and set(own.values()) == {200}, own


def states(report):
    ari = {check["id"]: check["result"] for check in report["ari"]["checks"] if check["id"] != "ttfb"}
    return ari | {(check["id"], check["persona"]): check["status"] for check in report["readiness"]["checks"]}


def test_a_replayed_oscar_shop_scores_as_it_did_and_keeps_a_basket_for_each_client(tmp_path):
    cassette, flags = tmp_path / "oscar.cassette", ["--journey", "--timeout", "60", "--format", "json"]
    with live("oscar") as site:
        original = json.loads(output("record", site, "--pages", "0", "-o", cassette, *flags))
    with serving("serve", cassette, "--strict") as mock:
        again = json.loads(output("record", mock, "--like", cassette, "-o", tmp_path / "again", *flags))
        assert states(again) == states(original)
        assert states(again)["journey.cart", "browser"] == "pass"
        assert again["readiness"]["journeys"] == original["readiness"]["journeys"]

        add = re.search(r"POST \S+?(/basket/add/\d+/)", output("inspect", cassette))[1]
        buyer, other = (
            urllib.request.build_opener(DIRECT, urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar()))
            for _ in range(2)
        )
        assert b"basket_formset" not in buyer.open(f"{mock}/basket/").read()
        buyer.open(f"{mock}{add}", b"quantity=1&csrfmiddlewaretoken=own")
        assert b"basket_formset" in buyer.open(f"{mock}/basket/").read()
        assert b"basket_formset" not in other.open(f"{mock}/basket/").read()


def afdocs(origin, *flags):
    guard = Path(__file__).with_name("own_origin_only.mjs").as_uri()
    # It samples the links of llms.txt at random whatever --sampling says, so the limit is above their number.
    pace = ["--sampling", "deterministic", "--max-links", "100", "--request-delay", "0"]
    command = ["afdocs", "check", origin, "--format", "json", *pace]
    environment = os.environ | {"NODE_OPTIONS": f"--import={guard}", "OWN_ORIGIN": origin}
    done = subprocess.run([*command, *flags], env=environment, capture_output=True, text=True, check=False)
    return {result["id"]: result["status"] for result in json.loads(done.stdout)["results"]}


@pytest.mark.skipif(not shutil.which("afdocs"), reason="needs afdocs, on Node.js 22")
def test_afdocs_gives_the_same_results_offline_after_one_pass(tmp_path):
    cassette = tmp_path / "company.cassette"
    with live("company") as site:
        expected = afdocs(site, "--canonical-origin", ACME)
        before = output("record", site, "--as", ACME, "--pages", "0", "-o", cassette, "--format", "json")
        with serving("serve", cassette, "--record-missing") as mock:
            assert afdocs(mock) == expected
    with serving("serve", cassette, "--strict") as mock:
        assert afdocs(mock) == expected
    assert len(expected) > 20 and {"pass", "fail"} <= set(expected.values())
    assert output("score", cassette, "--format", "json") == before
