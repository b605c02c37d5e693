"""The same work through the command line, the MCP server and the two packages."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from measure import BASELINE, Cost, finish, run, start_server

PACKAGES = Path(__file__).resolve().parents[1] / "packages"
TSC = PACKAGES / "node_modules/.bin/tsc"


class Call(NamedTuple):
    line: str
    # In both packages, the function has the command's name, and takes these.
    operands: list[str]
    tool: str
    tool_arguments: dict[str, str]

    def in_a_package(self) -> str:
        return f"sitetape.{self.line.split()[0]}({json.dumps(self.operands)[1:-1]})"


def calls(url: str) -> list[Call]:
    """For a folder that has a baseline, and a newer recording that passes against it."""
    new = "new.cassette"
    return [
        Call("check", ["./dist"], "check", {}),
        Call(f"record ./dist -o {new}", ["./dist", new], "scan_site", {"folder": "dist", "as": url}),
        Call(f"score {new}", [new], "score_cassette", {"path": new}),
        Call(f"diff {BASELINE} {new}", [BASELINE, new], "diff_cassettes", {"old": BASELINE, "new": new}),
        Call(f"read {new}", [new], "read_page", {"path": new}),
        Call(f"read {new} {url}", [new, url], "read_page", {"path": new, "page": url}),
    ]


def through_mcp(folder: Path, call: Call) -> Cost:
    """A whole session of the MCP server, with one call."""
    server = start_server(folder, "mcp --dir .")

    def send(method: str, **fields: object) -> None:
        server.stdin.write(json.dumps({"jsonrpc": "2.0", "method": method, **fields}).encode() + b"\n")
        server.stdin.flush()

    client = {"name": "benchmark", "version": "1"}
    send("initialize", id=1, params={"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
    server.stdout.readline()
    send("notifications/initialized")
    send("tools/call", id=2, params={"name": call.tool, "arguments": call.tool_arguments})
    answer = json.loads(server.stdout.readline())
    server.stdin.close()
    assert not answer["result"].get("isError"), answer
    return finish(server, folder)


def through_python(folder: Path, call: Call) -> Cost:
    program = f"import sitetape; {call.in_a_package()}"
    os.environ["PYTHONPATH"] = str(PACKAGES / "python")
    return run(folder, sys.executable, "-c", program, allowed=[0])


def through_node(package: Path, folder: Path, call: Call) -> Cost:
    program = f"const sitetape = require(process.argv[1]); {call.in_a_package()}"
    return run(folder, "node", "-e", program, str(package), allowed=[0])


def installed(work: Path) -> dict[str, Callable[[Path, Call], Cost]]:
    """Node's package has to be compiled, which takes the tools of `packages/tools install`."""
    interfaces = {"MCP": through_mcp, "Python": through_python}
    if TSC.exists():
        subprocess.run([TSC, "--project", PACKAGES / "npm", "--outDir", work / "node"], check=True)
        interfaces["Node"] = partial(through_node, work / "node")
    return interfaces
