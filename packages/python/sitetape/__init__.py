"""Record what a website tells AI agents, score it offline, and see which bytes moved the score.

Each function runs the `sitetape` program that this package carries. Results are its JSON, and
`sitetape.results` has their types.
"""

from sitetape._commands import (
    CheckOptions,
    Expectations,
    RecordOptions,
    accept,
    assert_site,
    assess,
    check,
    check_result,
    diff,
    read,
    record,
    score,
)
from sitetape._mock import Miss, MockUrl, ServeOptions, serve
from sitetape._program import SitetapeError, find_binary
from sitetape.results import Assessment, Diff, PageReading, PageSize, Report

__all__ = [
    "Assessment",
    "CheckOptions",
    "Diff",
    "Expectations",
    "Miss",
    "MockUrl",
    "PageReading",
    "PageSize",
    "RecordOptions",
    "Report",
    "ServeOptions",
    "SitetapeError",
    "accept",
    "assert_site",
    "assess",
    "check",
    "check_result",
    "diff",
    "find_binary",
    "read",
    "record",
    "score",
    "serve",
]
