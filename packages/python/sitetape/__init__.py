"""Record what a website tells AI agents, score it offline, and see which bytes moved the score.

Each function runs the `sitetape` program that this package carries. Results are its JSON, and
`sitetape.results` has their types.
"""

from sitetape._commands import Expectations, RecordOptions, assert_site, assess, check, diff, record, score, serve
from sitetape._program import SitetapeError, find_binary
from sitetape.results import Assessment, Diff, Report

__all__ = [
    "Assessment",
    "Diff",
    "Expectations",
    "RecordOptions",
    "Report",
    "SitetapeError",
    "assert_site",
    "assess",
    "check",
    "diff",
    "find_binary",
    "record",
    "score",
    "serve",
]
