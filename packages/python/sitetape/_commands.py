"""The commands as functions. Where a cassette is asked for, a site of sitetape.toml will do."""

import json
from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict, Unpack, cast, overload

from sitetape._program import UNMET, StrPath, run
from sitetape.results import Assessment, Diff, Grade, Level, PageReading, PageSize, Report


class CommonOptions(TypedDict, total=False):
    """What every command takes."""

    config: StrPath
    """The file to read in place of sitetape.toml."""
    args: Sequence[str]
    """Further flags, as on the command line."""


class Expectations(CommonOptions, total=False):
    """The flags of `sitetape assert`."""

    min_ari: int
    min_readiness: int
    min_grade: Grade
    min_level: Level
    min_coverage: int
    expect: Mapping[str, str]
    """A state for each check, such as `{"llms-txt": "pass"}`."""
    baseline: StrPath
    """No check may have regressed since this cassette. SITETAPE_UPDATE=1 writes it."""
    fail_on: Literal["regression", "warning", "change"]
    """With "warning", a page that only scores less fails too."""


class RecordOptions(CommonOptions, total=False):
    """The usual flags of `sitetape record`."""

    public_url: str
    """`--as`: the target is a preview or a build of this site."""
    journey: bool
    pages: int | Literal["all"]
    products: Sequence[str]
    headers: Mapping[str, str]
    like: StrPath
    label: str


class CheckOptions(Expectations, RecordOptions, total=False):
    """The flags of `sitetape check`."""

    start: str
    """A shell command that runs the server. It is stopped afterwards."""
    base: str
    """A git ref. The site may not have regressed since its merge base, which is built with `start`."""
    setup: str
    """A shell command that readies the base's checkout, such as `npm ci`."""
    history: StrPath
    """A folder of recordings. This one is added, and compared with the last green one."""
    update: bool
    """Makes this recording the baseline, or the history's green one."""
    output: StrPath


def record(target: StrPath, output: StrPath, **options: Unpack[RecordOptions]) -> Report:
    """Records a URL, a built folder or a named site into `output`, and gives its scores."""
    return cast(Report, _json("record", [target], {**options, "output": output}))


def score(cassette: StrPath, **options: Unpack[CommonOptions]) -> Report:
    """Scores a cassette offline."""
    return cast(Report, _json("score", [cassette], options))


def diff(old: StrPath, new: StrPath, **options: Unpack[CommonOptions]) -> Diff:
    """Says which checks moved between two cassettes, and because of which bytes."""
    return cast(Diff, _json("diff", [old, new], options))


def assess(cassette: StrPath, **expectations: Unpack[Expectations]) -> Assessment:
    """Says how a cassette does against each expectation, whether or not they hold."""
    return cast(Assessment, _json("assert", [cassette], expectations))


def assert_site(cassette: StrPath, **expectations: Unpack[Expectations]) -> None:
    """Raises AssertionError, with the evidence and the fix, unless every expectation holds."""
    __tracebackhide__ = True
    _require("assert", cassette, expectations)


def check(target: StrPath, **options: Unpack[CheckOptions]) -> None:
    """Records a site like its baseline, and then asserts as `assert_site` does."""
    __tracebackhide__ = True
    _require("check", target, options)


def check_result(target: StrPath, **options: Unpack[CheckOptions]) -> Assessment:
    """Records a site as `check` does, and gives the result whatever it is. With `history`, that has the alerts."""
    return cast(Assessment, _json("check", [target], options))


def accept(reason: str, *checks: str, **options: Unpack[CommonOptions]) -> None:
    """Accepts the last check's errors in sitetape.toml, or only those of these checks."""
    run("accept", checks, {**options, "reason": reason})


@overload
def read(cassette: StrPath, path: None = None, **options: Unpack[CommonOptions]) -> list[PageSize]: ...
@overload
def read(cassette: StrPath, path: str, **options: Unpack[CommonOptions]) -> PageReading: ...
def read(cassette: StrPath, path: str | None = None, **options: Unpack[CommonOptions]) -> object:
    """Gives what an agent reads of one page. Without a path it lists the pages, with their sizes."""
    return _json("read", [cassette] if path is None else [cassette, path], options)


def _json(command: str, operands: Sequence[StrPath], options: Mapping[str, object]) -> object:
    return json.loads(run(command, operands, {**options, "format": "json"}).stdout)


def _require(command: str, operand: StrPath, options: Mapping[str, object]) -> None:
    __tracebackhide__ = True
    done = run(command, [operand], options)
    if done.returncode == UNMET:
        raise AssertionError(f"the site assertion failed\n\n{done.stdout}")
