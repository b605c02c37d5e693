"""Running sitetape from a test."""

import contextlib
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
SITETAPE = os.environ.get("SITETAPE", "sitetape")
SHOP, BAD = (str(ROOT / "cassettes" / f"{name}.cassette") for name in ("shop", "shop-bad-deploy"))


def output(*args):
    return subprocess.run([SITETAPE, *map(str, args)], check=True, capture_output=True, text=True).stdout


@contextlib.contextmanager
def serving(*args):
    with subprocess.Popen([SITETAPE, *map(str, args)], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()
