"""The same work through the command line, the MCP server and the two packages."""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import NamedTuple

from measure import BASELINE, Cost, Work, finish, run, serving, sitetape, start_server

PACKAGES = Path(__file__).resolve().parents[1] / "packages"
TSC = PACKAGES / "node_modules/.bin/tsc"


class Tool(NamedTuple):
    name: str
    arguments: dict[str, object]


class Call(NamedTuple):
    """One piece of work, in the words of each interface that offers it."""

    line: str
    tool: Tool | None = None
    python: str | None = None
    node: str | None = None


def alike(line: str, tool: Tool | None, function: str, *operands: str) -> Call:
    """For a function that is called the same way in both packages."""
    statement = f"sitetape.{function}({json.dumps(operands)[1:-1]})"
    return Call(line, tool, python=statement, node=statement)


def calls(url: str) -> list[Call]:
    """For a folder that has a baseline, and a newer build that passes against it."""
    new = "new.cassette"
    return [
        alike("check", Tool("check", {}), "check", "./dist"),
        alike(f"record ./dist -o {new}", Tool("scan_site", {"folder": "dist", "as": url}), "record", "./dist", new),
        alike(f"score {new}", Tool("score_cassette", {"path": new}), "score", new),
        alike(f"diff {BASELINE} {new}", Tool("diff_cassettes", {"old": BASELINE, "new": new}), "diff", BASELINE, new),
        alike(f"read {new}", Tool("read_page", {"path": new}), "read", new),
        alike(f"read {new} {url}", Tool("read_page", {"path": new, "page": url}), "read", new, url),
        Call(f"try {new} --drop /robots.txt", Tool("try_edit", {"path": new, "drop": ["/robots.txt"]})),
        Call("explain page.links", Tool("explain_check", {"id": "page.links"})),
        Call(
            f"assert {new} --baseline {BASELINE}",
            python=f"sitetape.assess('{new}', baseline='{BASELINE}')",
            node=f"sitetape.assess('{new}', {{ baseline: '{BASELINE}' }})",
        ),
        Call(
            f"serve {new}",
            python=f"with sitetape.serve('{new}'): pass",
            node=f"sitetape.serve('{new}').then((mock) => mock.close())",
        ),
    ]


# For a project whose build fails against its base.
FAILING_CHECK = Call("check", Tool("check", {}), "sitetape.check_result('./dist')", "sitetape.checkResult('./dist')")
ACCEPT = alike("accept --reason Hidden", None, "accept", "Hidden")


def through_cli(folder: Path, line: str) -> Cost:
    return serving(folder, line, []) if line.startswith("serve ") else sitetape(folder, line)


def through_mcp(folder: Path, tool: Tool) -> Cost:
    """A whole session of the MCP server, with one call."""
    server = start_server(folder, "mcp --dir .")

    def send(method: str, **fields: object) -> None:
        server.stdin.write(json.dumps({"jsonrpc": "2.0", "method": method, **fields}).encode() + b"\n")
        server.stdin.flush()

    client = {"name": "benchmark", "version": "1"}
    send("initialize", id=1, params={"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
    server.stdout.readline()
    send("notifications/initialized")
    send("tools/call", id=2, params=tool._asdict())
    answer = json.loads(server.stdout.readline())
    server.stdin.close()
    assert not answer["result"].get("isError"), answer
    return finish(server, folder)


def through_python(folder: Path, statement: str) -> Cost:
    os.environ["PYTHONPATH"] = str(PACKAGES / "python")
    return run(folder, sys.executable, "-c", f"import sitetape\n{statement}", allowed=[0])


def through_node(package: Path, folder: Path, statement: str) -> Cost:
    program = f"const sitetape = require(process.argv[1]); {statement}"
    return run(folder, "node", "-e", program, str(package), allowed=[0])


def node_package(work: Path) -> Path | None:
    """It has to be compiled, which takes the tools of `packages/tools install`."""
    if not TSC.exists():
        return None
    subprocess.run([TSC, "--project", PACKAGES / "npm", "--outDir", work / "node"], check=True)
    return work / "node"


def ways(folder: Path, call: Call, package: Path | None) -> dict[str, Work]:
    """The call through each interface that offers it."""
    works: dict[str, Work] = {"CLI": partial(through_cli, folder, call.line)}
    if call.tool:
        works["MCP"] = partial(through_mcp, folder, call.tool)
    if call.python:
        works["Python"] = partial(through_python, folder, call.python)
    if call.node and package:
        works["Node"] = partial(through_node, package, folder, call.node)
    return works
