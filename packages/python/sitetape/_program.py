"""Finding the sitetape program, and running it."""

import importlib.metadata
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

StrPath = str | os.PathLike[str]

# The exit status when an expectation didn't hold.
UNMET = 1
# The exit status when too little was seen to tell, or after an error, which prints no result.
UNDECIDED = 2

_FILE_NAME = "sitetape.exe" if sys.platform == "win32" else "sitetape"
_FLAG_NAMES = {"public_url": "as", "headers": "header", "products": "product"}
_PAIR_SEPARATORS = {"headers": ": ", "expect": "="}


class SitetapeError(Exception):
    """The command couldn't be done. The message names the cause and the next step."""


def find_binary() -> Path:
    """The program that was installed with this package, unless SITETAPE_BINARY names another."""
    if named := os.environ.get("SITETAPE_BINARY"):
        return Path(named)
    for path in _installed_places():
        if path.is_file():
            return path.resolve()
    raise SitetapeError("the sitetape program is missing; install the wheel again, or set SITETAPE_BINARY")


def _installed_places() -> Iterator[Path]:
    # `pip install --target` puts it beside the package, and records a wrong path for it.
    yield Path(__file__).parents[1] / "bin" / _FILE_NAME
    for distribution in importlib.metadata.distributions(name="sitetape"):
        yield from (Path(file.locate()) for file in distribution.files or [] if file.name == _FILE_NAME)


def command_line(command: str, operands: Sequence[StrPath], options: Mapping[str, object]) -> list[str]:
    """The arguments for one command. No value can be taken for a flag."""
    flags = [flag for name, value in options.items() for flag in _flags(name, value)]
    return [os.fspath(find_binary()), command, *flags, "--", *(os.fspath(operand) for operand in operands)]


def _flags(name: str, value: object) -> list[str]:
    flag = "--" + _FLAG_NAMES.get(name, name).replace("_", "-")
    match value:
        case None | False:
            return []
        case True:
            return [flag]
        case Mapping():
            return [f"{flag}={key}{_PAIR_SEPARATORS[name]}{item}" for key, item in value.items()]
        case [*items] if name == "args":
            return [str(item) for item in items]
        case [*items]:
            return [f"{flag}={item}" for item in items]
        case _:
            return [f"{flag}={value}"]


def run(command: str, operands: Sequence[StrPath], options: Mapping[str, object]) -> subprocess.CompletedProcess[str]:
    """Runs a command to its end. An unmet expectation is a result, as is undecided JSON. Any other is an error."""
    done = subprocess.run(
        command_line(command, operands, options),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, "NO_COLOR": "1"},
        check=False,
    )
    is_undecided = done.returncode == UNDECIDED and options.get("format") == "json" and done.stdout
    if done.returncode not in (0, UNMET) and not is_undecided:
        raise SitetapeError((done.stdout + done.stderr).strip() or f"sitetape ended with status {done.returncode}")
    return done
