"""The fixture that pytest finds once this package is installed."""

import contextlib
from collections.abc import Iterator
from typing import Protocol, Unpack

import pytest

from sitetape._mock import MockUrl, ServeOptions, serve
from sitetape._program import StrPath


class ServeCassette(Protocol):
    """The type of the fixture."""

    def __call__(self, cassette: StrPath, **options: Unpack[ServeOptions]) -> MockUrl: ...


@pytest.fixture
def serve_cassette() -> Iterator[ServeCassette]:
    """A function that replays a cassette until the test ends, and returns its URL."""
    with contextlib.ExitStack() as servers:
        yield lambda cassette, **options: servers.enter_context(serve(cassette, **options))
