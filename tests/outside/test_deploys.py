"""Real sites' deploys, and changes to a Starlight site, through the gate."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from commands import SITETAPE

CORPUS = os.environ.get("SITETAPE_CORPUS")


@pytest.mark.skipif(not CORPUS, reason="needs SITETAPE_CORPUS")
@pytest.mark.parametrize(("table", "harmful", "false_alarms"), [("starlight.tsv", 23, 0), ("real.tsv", 17, 1)])
def test_harmful_deploys_are_stopped_and_harmless_ones_pass(table, harmful, false_alarms):
    deploys = Path(CORPUS) / "deploys"
    command = [sys.executable, deploys / "replay", SITETAPE, deploys / table]
    said = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    stopped, total, alarms = map(int, re.search(r"(\d+) of (\d+) harmful deploys stopped; (\d+) of", said).groups())
    assert (stopped, total) == (harmful, harmful), said
    assert alarms <= false_alarms, said
