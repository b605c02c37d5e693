#!/usr/bin/env python3
"""Prints the table in docs/performance.md, and each run's figures on standard error.

SITETAPE_CORPUS names the corpus. lychee and siteone-crawler are timed if they are on the PATH.
"""

import argparse
import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import inputs
import interfaces
from measure import BASELINE, Cost, Work, run, serving, side_by_side, sitetape

RULES = [
    "header = 'x-robots-tag'\ncount = 0",
    "select = 'img:not([alt])'\ncount = 0",
    "select = 'main h2 + p'",
    "jsonld = '$..price'\nmin = 0",
    "lacks = '\\{\\{|\\[object Object\\]'",
]
# The site that the code was profiled on.
LARGEST_SITE = "hugegraph"
SIZES = [2000, 20_000]
# The target for growth leaves a tenth to spare, and a short command's ratio from five rounds varies by as much.
MANY_ROUNDS = 15
LYCHEE_OPTIONS = ["--offline", "--include-fragments", "--index-files", "index.html"]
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


def undone(work: Work, file: Path) -> Cost:
    """For a command that writes a file, which the next round needs as it was."""
    before = file.read_bytes()
    cost = work()
    file.write_bytes(before)
    return cost


def commands(folder: Path, url: str) -> dict[str, Work]:
    """Sets up the built site in `dist` with one page edited, and gives each command, to be run in this order."""
    rules = (f"[rules.r{number}]\npages = '/**'\n{keys}\n" for number, keys in enumerate(RULES * 4))
    (folder / "rules.toml").write_text("".join(rules))
    sitetape(folder, f"init ./dist --as {url}")
    rewritten = shutil.copytree(folder, folder.with_name(f"{folder.name}-all"), ignore=shutil.ignore_patterns(".git"))
    for page in [inputs.typical_page(folder / "dist"), *(rewritten / "dist").rglob("*.html")]:
        inputs.edit(page)

    def init() -> Cost:
        (folder / "sitetape.toml").unlink()
        (folder / BASELINE).unlink()
        return sitetape(folder, f"init ./dist --as {url}", allowed=[0])

    update = partial(sitetape, folder, "check --update", allowed=[0])
    lines = {
        "check": "check -o new.cassette",
        "record": "record ./dist -o recorded.cassette",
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
    }
    return {name: partial(sitetape, folder, line) for name, line in lines.items()} | {
        "check --update": partial(undone, update, folder / BASELINE),
        "init": partial(undone, init, folder / BASELINE),
        "check, all changed": partial(sitetape, rewritten, "check"),
    }


def sites(work: Path, further: list[Path]) -> Iterator[Row]:
    for folder, url in inputs.real_sites(work, further):
        works = commands(folder, url)
        if lychee := shutil.which("lychee"):
            options = [*LYCHEE_OPTIONS, "--root-dir", str(folder / "dist")]
            works["lychee"] = partial(run, folder, lychee, *options, "dist", allowed=(0, 2))
        seconds = {name: cost.seconds for name, cost in side_by_side(works).items()}
        yield Row("`score` of a real site", seconds["score"], "s")
        yield Row("`check` of its folder, with one page edited", seconds["check"], "s")
        if peer := seconds.get("lychee"):
            one, every = seconds["check"] / peer, seconds["check, all changed"] / peer
            yield Row("the same", one, "× lychee")
            yield Row("the same, with every page changed", every, "× lychee")
            if folder.name == LARGEST_SITE:
                yield Row("`check` of HugeGraph's, with one page edited", one, "× lychee", "0.5")
                yield Row("`check` of HugeGraph's, with every page changed", every, "× lychee", "1.25")
        yield Row("`check --update`", seconds["check --update"] / seconds["check"], "× `check`", "1.5")
        yield Row("`score` with twenty rules on every page", seconds["score --config"] / seconds["score"], "× `score`")
        for name in ["record", "diff", "history", "try", "inspect", "read", "export", "import"]:
            target = {"diff": "1.3", "inspect": "1"}.get(name, "")
            yield Row(f"`{name}`", seconds[name] / seconds["score"], "× `score`", target)


def overheads(ways: dict[str, Work]) -> Iterator[Row]:
    costs = side_by_side(ways)
    cli = costs.pop("CLI")
    for name, cost in costs.items():
        yield Row(f"what {name} adds to a command", cost.seconds - cli.seconds, "s")


def packages(work: Path, further: list[Path]) -> Iterator[Row]:
    node = interfaces.node_package(work)
    for folder, url in inputs.real_sites(work, further):
        sitetape(folder, f"init ./dist --as {url}")
        inputs.edit(inputs.typical_page(folder / "dist"))
        for call in interfaces.calls(url):
            yield from overheads(interfaces.ways(folder, call, node))


def repository(work: Path, further: list[Path]) -> Iterator[Row]:
    inputs.write_sources(work, 50_000)
    node = interfaces.node_package(work / ".sites")
    config = work / "sitetape.toml"
    for site, url in inputs.real_sites(work / ".sites", further):
        page = inputs.commit_site(work, site / "dist")
        sitetape(work, f"init ./dist --as {url} --start 'rm -rf dist && cp -r site dist' --base main")
        inputs.commit(work)
        page.write_bytes(page.read_bytes() + b"<meta name=robots content=noindex>")
        check = partial(sitetape, work, "check", allowed=[1])
        yield Row("`check --base` among 50,000 files, with the base to check out", check().seconds, "s")
        yield Row("the same with the base cached, and a source to find", check().seconds, "s")
        yield from overheads(interfaces.ways(work, interfaces.FAILING_CHECK, node))
        accepts = interfaces.ways(work, interfaces.ACCEPT, node)
        accepts = {name: partial(undone, accept, config) for name, accept in accepts.items()}
        yield Row("`accept` of that error", accepts["CLI"]().seconds, "s")
        yield from overheads(accepts)
        config.unlink()


def crawl(work: Path) -> Iterator[Row]:
    with inputs.served(work / "dist") as origin:
        inputs.write_site(work / "dist", origin, inputs.heavy_pages(506, 430_000))
        works = {
            "record": partial(sitetape, work, f"record {origin} -o site.cassette"),
            "score": partial(sitetape, work, "score site.cassette"),
        }
        if siteone := shutil.which("siteone-crawler"):
            works["SiteOne"] = partial(run, work, siteone, f"--url={origin}/", *SITEONE_OPTIONS)
        costs = side_by_side(works)
    for name, target in [("record", "0.125"), ("score", "0.067")]:
        yield Row(f"`{name}` of 506 real pages of 430 kB", costs[name].seconds, "s")
        if peer := costs.get("SiteOne"):
            yield Row(f"`{name}` of those, beside SiteOne", costs[name].seconds / peer.seconds, "× SiteOne", target)
    exported = sitetape(work, "export site.cassette -o site.har")
    size = (work / "site.har").stat().st_size // 10**6
    yield Row(f"`export` of a {size} MB HAR", exported.mebibytes, "MiB", "128")


def feed(work: Path) -> Iterator[Row]:
    for name, price in [("old", "8.50"), ("new", "9.25")]:
        inputs.write_shop(work / "dist", inputs.ORIGIN, 30_000, price)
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
            seconds.append(serving(work, f"serve {count}.cassette --record-missing", paths).seconds)
    yield Row("50 misses of `--record-missing`, on 2,000 pages", seconds[1] / seconds[0], "× that on 50", "3")


def tenfold(works: dict[int, dict[str, Work]], pages: str, rounds: int) -> Iterator[Row]:
    """`works` has the same commands for each of `SIZES`."""
    for name in works[SIZES[0]]:
        small, large = side_by_side({count: works[count][name] for count in SIZES}, rounds).values()
        yield Row(f"each command on 20,000 {pages}", large.seconds / small.seconds, "× that on 2,000", "11")
        if name.startswith("check"):
            yield Row(f"`check` of 20,000 {pages}, with one or all edited", large.mebibytes, "MiB", "512")


def growth(work: Path) -> Iterator[Row]:
    works = {}
    for count in SIZES:
        folder = work / str(count)
        inputs.write_site(folder / "dist", inputs.ORIGIN, inputs.light_pages(count))
        works[count] = commands(folder, inputs.ORIGIN)
        works[count]["serve"] = partial(serving, folder, "serve new.cassette", [*map(inputs.path_of, range(count))])
    yield from tenfold(works, "light pages", MANY_ROUNDS)


def live_commands(folder: Path, origin: str) -> dict[str, Work]:
    """The commands that need a running shop, or a recording of one, to be run in this order."""
    api = "api --port 0 --dir . --allow-private"
    scan = f"/api/scan?url={origin}&pages=all"
    host = origin.removeprefix("http://")
    lines = {
        "record": f"record {origin} --journey --pages all -o shop.cassette",
        "verdict": "verdict shop.cassette --persona assistant partial",
        "judge": f"judge shop.cassette --model any --base-url {origin}/v1",
    }
    works: dict[str, Work] = {name: partial(sitetape, folder, line, allowed=[0]) for name, line in lines.items()}
    return works | {
        "api, a scan": partial(serving, folder, api, [f"{scan}&fresh=1"]),
        "api, a report": partial(serving, folder, api, [f"/report/{host}.html"]),
        "api, a diff": partial(serving, folder, api, [f"/diff/{host}.json"]),
        "get_report": partial(interfaces.through_mcp, folder, interfaces.Tool("get_report", {"host": host})),
    }


def live(work: Path) -> Iterator[Row]:
    works = {}
    with ExitStack() as servers:
        for count in SIZES:
            folder = work / str(count)
            origin = servers.enter_context(inputs.served(folder / "dist"))
            inputs.write_shop(folder / "dist", origin, count, "8.50")
            (folder / "dist/feed.xml").unlink()
            works[count] = live_commands(folder, origin)
        yield from tenfold(works, "pages of a running shop", MANY_ROUNDS)


def without_site(work: Path) -> Iterator[Row]:
    lines = ["explain", "schema report", "completions bash"]
    for cost in side_by_side({line: partial(sitetape, work, line) for line in lines}).values():
        yield Row("`explain`, `schema` and `completions`", cost.seconds, "s")


def large_sites(work: Path, builds: list[Path]) -> Iterator[Row]:
    for number, build in enumerate(builds, 1):
        folders = {count: work / f"large-{number}-{count}" for count in SIZES}
        for count, folder in folders.items():
            inputs.sample_site(build, count, folder / "dist")
        works = {count: commands(folder, inputs.ORIGIN) for count, folder in folders.items()}
        yield from tenfold(works, "real pages", rounds=5)


def parts(further: list[Path], large: list[Path]) -> dict[str, Callable[[Path], Iterator[Row]]]:
    """Each part of the table, by the name that `--part` takes."""
    return {
        "sites": partial(sites, further=further),
        "packages": partial(packages, further=further),
        "repository": partial(repository, further=further),
        "no-site": without_site,
        "crawl": crawl,
        "feed": feed,
        "robots": robots,
        "misses": misses,
        "growth": growth,
        "live": live,
        "large": partial(large_sites, builds=large),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--part", action="append", choices=list(parts([], [])), help="run only these")
    parser.add_argument("--site", action="append", default=[], type=Path, help="a built folder, to time as a real site")
    parser.add_argument("--large", action="append", default=[], type=Path, help="one with 20,000 pages or more")
    options = parser.parse_args()
    os.environ["SITETAPE_BINARY"] = str(options.binary.resolve())

    figures = defaultdict(list)
    for name, part in parts(options.site, options.large).items():
        if not options.part or name in options.part:
            with tempfile.TemporaryDirectory() as folder:
                (work := Path(folder, name)).mkdir()
                for row in part(work):
                    figures[row.work, row.unit, row.target].append(row.figure)
    print("| Work | Median | Worst | Target | Unit |\n|---|--:|--:|--:|---|")
    for (work_done, unit, target), values in figures.items():
        digits = 0 if unit == "MiB" else 2
        worst = f"{max(values):.{digits}f}" if len(values) > 1 else ""
        print(f"| {work_done} | {median(values):.{digits}f} | {worst} | {target} | {unit} |")


if __name__ == "__main__":
    main()
