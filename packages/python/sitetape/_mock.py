"""Replaying a cassette to a client that is being tested."""

import contextlib
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict, Unpack

from sitetape._commands import CommonOptions
from sitetape._program import SitetapeError, StrPath, command_line


class ServeOptions(CommonOptions, total=False):
    """The flags of `sitetape serve`."""

    strict: bool
    """Gives no stand-in for a client or a form that wasn't recorded."""
    miss_status: int


class Miss(TypedDict):
    """A request that the cassette had no answer for."""

    method: str
    path: str
    """With its query."""
    client: str
    """Who asked, such as `browser` or `crawler:GPTBot`."""


class MockUrl(str):
    """The URL of a cassette that is being replayed."""

    _file: Path
    _misses_at_close: list[Miss] | None = None

    def misses(self) -> list[Miss]:
        """Every miss so far, in order. It also works once the mock has stopped."""
        if self._misses_at_close is not None:
            return self._misses_at_close
        # What follows the last line break is still being written.
        return [json.loads(line) for line in self._file.read_bytes().split(b"\n")[:-1]]


@contextlib.contextmanager
def serve(cassette: StrPath, **options: Unpack[ServeOptions]) -> Iterator[MockUrl]:
    """Replays a cassette on a free loopback port, and gives its URL."""
    # Messages go to a file, since a pipe that nobody reads would stall the server once it is full.
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+", encoding="utf-8") as messages:
        file = Path(folder, "misses.jsonl")
        arguments = command_line("serve", [cassette], {**options, "misses": file})
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=messages, encoding="utf-8") as server:
            url = MockUrl(server.stdout.readline().strip() if server.stdout else "")
            if not url:
                server.wait()
                messages.seek(0)
                raise SitetapeError(messages.read().strip())
            url._file = file
            try:
                yield url
            finally:
                server.terminate()
                server.wait()
                url._misses_at_close = url.misses()
