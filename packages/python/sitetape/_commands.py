"""The commands as functions. Where a cassette is asked for, a site of sitetape.toml will do."""

import contextlib
import json
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, TypedDict, Unpack, cast

from sitetape._program import UNMET, SitetapeError, StrPath, command_line, run
from sitetape.results import Assessment, Diff, Grade, Level, Report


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


@contextlib.contextmanager
def serve(cassette: StrPath, **options: Unpack[CommonOptions]) -> Iterator[str]:
    """Replays a cassette on a free loopback port, and gives its URL."""
    arguments = command_line("serve", [cassette], options)
    # A file, since a pipe that nobody reads would stall the server once it is full.
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as messages,
        subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=messages, encoding="utf-8") as server,
    ):
        try:
            url = server.stdout.readline().strip() if server.stdout else ""
            if not url:
                server.wait()
                messages.seek(0)
                raise SitetapeError(messages.read().strip())
            yield url
        finally:
            server.terminate()


def _json(command: str, operands: Sequence[StrPath], options: Mapping[str, object]) -> object:
    return json.loads(run(command, operands, {**options, "format": "json"}).stdout)


def _require(command: str, operand: StrPath, options: Mapping[str, object]) -> None:
    __tracebackhide__ = True
    done = run(command, [operand], options)
    if done.returncode == UNMET:
        raise AssertionError(f"the site assertion failed\n\n{done.stdout}")
