"""Runs a process, and takes its CPU time and peak memory with those of its children."""

import http.client
import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

# The committed recording that `init` writes.
BASELINE = "cassettes/site.baseline.cassette"


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


Name = TypeVar("Name")
Work = Callable[[], Cost]


def binary() -> str:
    """The program under test, by the variable that the Python and Node packages also go by."""
    return os.environ["SITETAPE_BINARY"]


def side_by_side(works: Mapping[Name, Work], rounds: int = 5) -> dict[Name, Cost]:
    """The least time and the most memory of each, since other work on a machine only ever adds time.

    They take turns, so that a slow spell doesn't fall on one alone.
    """
    runs: dict[Name, list[Cost]] = {name: [] for name in works}
    for _ in range(rounds):
        for name, work in works.items():
            runs[name].append(work())
    return {
        name: Cost(min(cost.seconds for cost in costs), max(cost.mebibytes for cost in costs))
        for name, costs in runs.items()
    }


def finish(child: subprocess.Popen[bytes], folder: Path, allowed: Iterable[int] = (0, 1)) -> Cost:
    """Waits for a process. Status 1 is a failed gate, which is a result like any other."""
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    cost = Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
    command = " ".join(Path(word).name for word in list(child.args)[:4])
    print(f"{folder.name:<12}{cost.seconds:7.3f} s{cost.mebibytes:6.0f} MiB  {command}", file=sys.stderr)
    if child.returncode not in allowed:
        sys.exit(f"{command} ended with {child.returncode}\n{(folder / 'log').read_text()}")
    return cost


def run(folder: Path, *command: str, allowed: Iterable[int] = (0, 1)) -> Cost:
    with (folder / "log").open("w") as log:
        return finish(subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=log), folder, allowed)


def sitetape(folder: Path, line: str, allowed: Iterable[int] = (0, 1)) -> Cost:
    return run(folder, binary(), *shlex.split(line), allowed=allowed)


def start_server(folder: Path, line: str) -> subprocess.Popen[bytes]:
    pipe = subprocess.PIPE
    with (folder / "log").open("w") as log:
        return subprocess.Popen([binary(), *line.split()], cwd=folder, stdin=pipe, stdout=pipe, stderr=log)


def serving(folder: Path, line: str, paths: Iterable[str]) -> Cost:
    """Runs `serve` or `api` for as long as it takes to ask for these paths."""
    child = start_server(folder, line)
    try:
        client = http.client.HTTPConnection(child.stdout.readline().decode().split("/")[2].strip())
        for path in paths:
            client.request("GET", path)
            answer = client.getresponse()
            assert answer.read() and answer.status == 200, f"{path} answered {answer.status}"
    finally:
        os.kill(child.pid, signal.SIGINT)
    return finish(child, folder, allowed=(0, -signal.SIGINT))
