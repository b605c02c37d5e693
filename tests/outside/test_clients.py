"""sitetape against other people's programs: an MCP client, a schema validator and a browser."""

import asyncio
import json
import shutil
import subprocess

import jsonschema
from commands import BAD, ROOT, SHOP, SITETAPE, output, serving
from mcp import Client, StdioServerParameters
from playwright.sync_api import sync_playwright


def test_json_fits_the_published_schemas():
    for name, args in (("report", ("score", BAD)), ("diff", ("diff", SHOP, BAD))):
        schema = json.loads((ROOT / "docs" / "schema" / f"{name}.json").read_text())
        jsonschema.validate(json.loads(output(*args, "--format", "json")), schema)


def test_curl_and_an_mcp_client_of_each_era_get_the_recorded_answers():
    async def tools(url, mode):
        async with Client(url, mode=mode) as client:
            return [tool.name for tool in (await client.list_tools()).tools]

    with serving("serve", SHOP) as url:
        assert subprocess.check_output(["curl", "-sf", "--noproxy", "*", f"{url}/llms.txt"]).startswith(b"# Leafwright")
        for mode in ("auto", "legacy"):
            assert asyncio.run(tools(f"{url}/mcp", mode)) == ["list_teas"]


def test_an_mcp_client_scans_a_site_over_stdio_and_http(tmp_path):
    async def session(server, site, has_check):
        async with Client(server) as client:
            tools = {tool.name for tool in (await client.list_tools()).tools}
            assert (len(tools - {"check"}), "check" in tools) == (7, has_check)
            scan = (await client.call_tool("scan_site", {"url": site})).structured_content
            assert scan["score"] >= 90
            assert (
                await client.call_tool("get_report", {"host": site.removeprefix("http://")})
            ).structured_content == scan
            tried = await client.call_tool("try_edit", {"path": scan["cassette"], "drop": ["/llms.txt"]})
            assert "llms-txt" in [move["id"] for move in tried.structured_content["moves"]]
            assert (await client.call_tool("score_cassette", {"path": SHOP})).is_error

    flags = ["--allow-private", "--dir", str(tmp_path)]
    with serving("serve", SHOP) as site, serving("api", "--port", "0", *flags) as api:
        asyncio.run(session(StdioServerParameters(command=SITETAPE, args=["mcp", *flags]), site, has_check=True))
        asyncio.run(session(f"{api}/mcp", site, has_check=False))


def test_the_filter_works_and_a_hostile_title_runs_nothing(tmp_path):
    hostile = "</pre><script>window.ran=1</script><img src=x onerror='window.ran=1'>"
    (tmp_path / "index.html").write_text(f"<html><title>{hostile}</title><h1>Hello</h1>")
    report = tmp_path / "report.html"
    report.write_text(output("record", tmp_path, "-o", tmp_path / "a.cassette", "--label", hostile, "--format", "html"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        # Without the page's own policy, only the escaping stands in the way.
        page = browser.new_page(bypass_csp=True)
        page.goto(report.as_uri())
        assert page.evaluate("window.ran") is None and page.locator("script, img").count() == 0
        assert f"<title>{hostile}" in page.locator("#checks").text_content()
        page.check("#fail")
        shown = page.locator("#checks details:visible")
        assert set(shown.evaluate_all("all => all.map(one => one.dataset.state)")) == {"fail"}
