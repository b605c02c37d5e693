#!/usr/bin/env python3
"""Prints the table in docs/performance.md, and each run's figures on standard error.

    SITETAPE_CORPUS=… benches/run.py BINARY [PART...]

The parts are sites, crawl, feed, robots, misses and growth.
lychee and siteone-crawler are timed if they are on the PATH.
"""

import http.client
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple

import inputs

BASELINE = "cassettes/site.baseline.cassette"
RULES = [
    "header = 'x-robots-tag'\ncount = 0",
    "select = 'img:not([alt])'\ncount = 0",
    "select = 'main h2 + p'",
    "jsonld = '$..price'\nmin = 0",
    "lacks = '\\{\\{|\\[object Object\\]'",
]
# A command on a site counts by the middle one of this many runs.
RUNS = 3
# The site that the code was profiled on.
LARGEST_SITE = "hugegraph"
# SiteOne's DNS analyzer is left out, since it would ask a resolver.
SITEONE_OPTIONS = [
    "--workers=8",
    "--max-reqs-per-sec=100000",
    "--no-cache",
    "--disable-all-assets",
    "--analyzer-filter-regex=/^(?!Dns)/",
]


class Row(NamedTuple):
    work: str
    figure: float
    unit: str
    target: str = ""


@dataclass
class Cost:
    seconds: float
    mebibytes: float


def finish(child: subprocess.Popen[bytes], folder: Path, allowed: Iterable[int] = (0, 1)) -> Cost:
    """The CPU time and the peak memory of a process. Status 1 is a failed gate, which is a result like any other."""
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    cost = Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
    command = " ".join(Path(word).name for word in list(child.args)[:4])
    print(f"{folder.name:<12}{cost.seconds:7.2f} s{cost.mebibytes:6.0f} MiB  {command}", file=sys.stderr)
    if child.returncode not in allowed:
        sys.exit((folder / "log").read_text())
    return cost


def run(folder: Path, *command: str, allowed: Iterable[int] = (0, 1)) -> Cost:
    with (folder / "log").open("w") as log:
        return finish(subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=log), folder, allowed)


def middle_run(times: int, folder: Path, *command: str, allowed: Iterable[int] = (0, 1)) -> Cost:
    costs = [run(folder, *command, allowed=allowed) for _ in range(times)]
    return sorted(costs, key=lambda cost: cost.seconds)[times // 2]


def sitetape(folder: Path, line: str, times: int = 1) -> Cost:
    return middle_run(times, folder, BINARY, *line.split())


def mock(folder: Path, line: str, paths: Iterable[str]) -> Cost:
    """Runs `serve` for as long as it takes to ask for these paths."""
    with (folder / "log").open("w") as log:
        child = subprocess.Popen([BINARY, "serve", *line.split()], cwd=folder, stdout=subprocess.PIPE, stderr=log)
    try:
        client = http.client.HTTPConnection(child.stdout.readline().decode().split("/")[2].strip())
        for path in paths:
            client.request("GET", path)
            answer = client.getresponse()
            assert answer.read() and answer.status == 200, f"{path} answered {answer.status}"
    finally:
        os.kill(child.pid, signal.SIGINT)
    return finish(child, folder)


def time_commands(folder: Path, url: str) -> dict[str, Cost]:
    """Takes the built site in `dist` through every command."""
    pages = sorted((folder / "dist").rglob("*.html"), key=lambda page: (page.stat().st_size, page))
    rules = (f"[rules.r{number}]\npages = '/**'\n{keys}\n" for number, keys in enumerate(RULES * 4))
    (folder / "rules.toml").write_text("".join(rules))
    costs = {"init": sitetape(folder, f"init ./dist --as {url}")}
    inputs.edit(pages[len(pages) * 3 // 4])
    for name, line in {
        "check": "check -o new.cassette",
        "score": "score new.cassette",
        "score --config": "score new.cassette --config rules.toml",
        "diff": f"diff {BASELINE} new.cassette",
        "assert": f"assert new.cassette --baseline {BASELINE}",
        "history": f"history {BASELINE} new.cassette",
        "try": "try new.cassette --put /llms.txt=rules.toml",
        "inspect": "inspect new.cassette",
        "read": "read new.cassette",
        "read PATH": f"read new.cassette {url}",
        "verify": "verify new.cassette",
        "export": "export new.cassette -o new.har",
        "import": "import new.har -o imported.cassette",
    }.items():
        costs[name] = sitetape(folder, line, RUNS)
    # A second run would have nothing to update.
    costs["check --update"] = sitetape(folder, "check --update")
    for page in pages:
        inputs.edit(page)
    return costs | {"check, all changed": sitetape(folder, "check", RUNS)}


def sites(work: Path) -> Iterator[Row]:
    for folder, url in inputs.real_sites(work):
        seconds = {name: cost.seconds for name, cost in time_commands(folder, url).items()}
        yield Row("`score` of a real site", seconds["score"], "s")
        yield Row("`check` of its folder, with one page edited", seconds["check"], "s")
        if lychee := shutil.which("lychee"):
            options = ["--offline", "--include-fragments", "--index-files", "index.html", "--root-dir"]
            peer = middle_run(RUNS, folder, lychee, *options, str(folder / "dist"), "dist", allowed=(0, 2)).seconds
            one, every = seconds["check"] / peer, seconds["check, all changed"] / peer
            yield Row("the same", one, "× lychee")
            yield Row("the same, with every page changed", every, "× lychee")
            if folder.name == LARGEST_SITE:
                yield Row("`check` of HugeGraph's, with one page edited", one, "× lychee", "0.5")
                yield Row("`check` of HugeGraph's, with every page changed", every, "× lychee", "1.25")
        yield Row("`check --update`", seconds["check --update"] / seconds["check"], "× `check`", "1.5")
        yield Row("`score` with twenty rules on every page", seconds["score --config"] / seconds["score"], "× `score`")
        for name in ["diff", "history", "try", "inspect", "read", "export", "import"]:
            target = {"diff": "1.3", "inspect": "1"}.get(name, "")
            yield Row(f"`{name}`", seconds[name] / seconds["score"], "× `score`", target)


def crawl(work: Path) -> Iterator[Row]:
    with inputs.served(work / "dist") as origin:
        inputs.write_site(work / "dist", origin, inputs.heavy_pages(506, 430_000))
        costs = {"record": sitetape(work, f"record {origin} -o site.cassette")}
        costs["score"] = sitetape(work, "score site.cassette")
        siteone = shutil.which("siteone-crawler")
        peer = run(work, siteone, f"--url={origin}/", *SITEONE_OPTIONS) if siteone else None
    for name, target in [("record", "0.125"), ("score", "0.067")]:
        yield Row(f"`{name}` of 506 real pages of 430 kB", costs[name].seconds, "s")
        if peer:
            yield Row(f"`{name}` of those, beside SiteOne", costs[name].seconds / peer.seconds, "× SiteOne", target)
    exported = sitetape(work, "export site.cassette -o site.har")
    size = (work / "site.har").stat().st_size // 10**6
    yield Row(f"`export` of a {size} MB HAR", exported.mebibytes, "MiB", "128")


def feed(work: Path) -> Iterator[Row]:
    for name, price in [("old", "8.50"), ("new", "9.25")]:
        inputs.write_shop(work / "dist", 30_000, price)
        sitetape(work, f"record ./dist --as {inputs.ORIGIN} --feed /feed.xml --pages 1000 -o {name}.cassette")
    cost = sitetape(work, "diff old.cassette new.cassette")
    yield Row("`diff` of a 30,000-item feed whose prices all changed", cost.mebibytes, "MiB", "512")


def robots(work: Path) -> Iterator[Row]:
    inputs.write_site(work / "dist", inputs.ORIGIN, inputs.light_pages(8000))
    seconds = []
    for count in [0, 8000]:
        lines = (f"Disallow: {'/*' if number % 2 else '/section-1'}/draft-{number}/\n" for number in range(count))
        (work / "dist/robots.txt").write_text("User-agent: *\n" + "".join(lines))
        sitetape(work, f"record ./dist --as {inputs.ORIGIN} -o site.cassette")
        seconds.append(sitetape(work, "score site.cassette").seconds)
    yield Row("`score` of 8,000 pages, with 8,000 `Disallow` lines", seconds[1] / seconds[0], "× that with none", "2")


def misses(work: Path) -> Iterator[Row]:
    seconds = []
    for count in [50, 2000]:
        with inputs.served(work / "dist") as origin:
            inputs.write_site(work / "dist", origin, inputs.light_pages(count))
            sitetape(work, f"record {origin} --pages all -o {count}.cassette")
            paths = [f"/styles-{number}.css" for number in range(50)]
            for path in paths:
                (work / "dist" / path[1:]).write_text(f"/* {path} */")
            seconds.append(mock(work, f"{count}.cassette --record-missing", paths).seconds)
    yield Row("50 misses of `--record-missing`, on 2,000 pages", seconds[1] / seconds[0], "× that on 50", "3")


def growth(work: Path) -> Iterator[Row]:
    costs = []
    for count in [2000, 20_000]:
        folder = work / str(count)
        inputs.write_site(folder / "dist", inputs.ORIGIN, inputs.light_pages(count))
        costs.append(time_commands(folder, inputs.ORIGIN))
        costs[-1]["serve"] = mock(folder, "new.cassette", map(inputs.path_of, range(count)))
    small, large = costs
    for name in small:
        ratio = large[name].seconds / small[name].seconds
        yield Row("each command on 20,000 light pages", ratio, "× that on 2,000", "11")
    for name in ["check", "check, all changed"]:
        yield Row("`check` of those, with one page or all edited", large[name].mebibytes, "MiB", "512")


def main(chosen: list[str]) -> None:
    figures = defaultdict(list)
    for part in [sites, crawl, feed, robots, misses, growth]:
        if not chosen or part.__name__ in chosen:
            with tempfile.TemporaryDirectory() as folder:
                (work := Path(folder, part.__name__)).mkdir()
                for row in part(work):
                    figures[row.work, row.unit, row.target].append(row.figure)
    print("| Work | Median | Worst | Target | Unit |\n|---|--:|--:|--:|---|")
    for (work_done, unit, target), values in figures.items():
        digits = 0 if unit == "MiB" else 2
        worst = f"{max(values):.{digits}f}" if len(values) > 1 else ""
        print(f"| {work_done} | {median(values):.{digits}f} | {worst} | {target} | {unit} |")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    BINARY = str(Path(sys.argv[1]).resolve())
    main(sys.argv[2:])
