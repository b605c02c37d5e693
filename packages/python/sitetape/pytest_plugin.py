"""The fixture that pytest finds once this package is installed."""

import contextlib
from collections.abc import Callable, Iterator

import pytest

from sitetape._commands import serve
from sitetape._program import StrPath


@pytest.fixture
def serve_cassette() -> Iterator[Callable[[StrPath], str]]:
    """A function that replays a cassette until the test ends, and returns its URL."""
    with contextlib.ExitStack() as servers:
        yield lambda cassette: servers.enter_context(serve(cassette))
