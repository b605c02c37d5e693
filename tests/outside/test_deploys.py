"""Real sites' deploys, and changes to a Starlight site, through the gate."""

import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from commands import SITETAPE

CORPUS = os.environ.get("SITETAPE_CORPUS")


# What the first five lines must say of each harmful deploy: the harm, and a page to edit.
TOLD = {
    "73fba25ca9": ("no longer served", "/docs/spark/current/spark-sql-streaming-mqtt/"),
    "15a236c9b9": ("moved without a redirect", "/download/"),
    "7ad4d5a827": ("dead link", "/downloads/spark/, line"),
    "cc64cde3d5": ("dead link", "/downloads/spark/, line"),
    "cc5d26efb0": ("dead links", "/docs/spark/current/"),
    "e4e8b4611b": ("dead link", "/downloads/spark/, line"),
    "c8b0d7a6f8": ("dead link", "/downloads/spark/, line"),
    "43f4a77453": ("dead link", "/downloads/spark/, line"),
    "485933919b": ("dead link", "/downloads/spark/, line"),
    "c8a69e2f6b": ("dead link", "/chatlas/get-started/models.html, line"),
    "884d363a2f": ("dead link", "/chatlas/scale.html, line"),
    "56367ea5ae": ("no longer served|moved", "/chatlas/scale.html"),
    "ffccb72022": ("no longer served|moved", "/python/generated/"),
    "80655fc48d": ("no longer served|moved", "/python/autoapi/datafusion/col/"),
    "3f0ccd4453": ("dead links|lost content", "/docs/"),
    "725156ef5f": ("dead links", "/docs/, line"),
    "60949ba2cd": ("dead links", "/docs/clients/restful-api/auth/, line"),
    "add-broken-page": ("noindex", "/docs/guides/calculator/"),
    "add-locale": ("no faithful twin", "/de/docs/"),
    "drift": ("noindex", "/docs/guides/fan-out/"),
    "all-code-gone": ("lost 1 code block", "/docs/guides/batching/"),
    "body-gone": ("lost content", "/docs/api/attempts/"),
    "client-only": ("lost 4 table rows", "/pricing/"),
    "delete-blog": ("no longer served", "/blog/launching-relay/"),
    "delete-section": ("no longer served", "/docs/legacy/v0-migration/"),
    "rename-no-redirect": ("moved without a redirect", "/docs/guides/filtering/"),
    "rename-linked-no-redirect": ("moved without a redirect", "/docs/guides/batching/"),
    "rename-heading": ("missing anchors", "/docs/guides/retries/"),
    "headers-noindex": ("are noindex", "(response headers)"),
    "redirects-catchall": ("redirects to home", "/docs/guides/batching/"),
    "squash": ("are noindex", "/docs/sdks/go/"),
    "llms-empty": ("empty", "/llms.txt"),
    "llms-nolinks": ("lacks .*links|no links", "/llms.txt"),
    "llmsfull-truncated": ("no longer has", "/llms-full.txt"),
    "llmssmall-empty": ("is empty", "/llms-small.txt"),
    "twins-empty": ("no faithful twin", "/docs/api/attempts"),
    "twins-title-only": ("no faithful twin", "/docs/api/attempts.md"),
    "twins-first-para": ("no faithful twin", "/docs/guides/batching.md"),
    "twins-nocode": ("code block", "/docs/guides/batching.md"),
    "twins-stale": ("another number", "/pricing/"),
}


def keeping_diffs(folder):
    """The binary, behind a script that keeps each diff's text under the name of its new cassette."""
    script = folder / "sitetape"
    script.write_text(f'#!/bin/sh\n[ "$1" = diff ] && exec >"{folder}/$3.txt"\nexec "{shutil.which(SITETAPE)}" "$@"\n')
    script.chmod(0o755)
    return script


def assert_told(name, text):
    lines = text.splitlines()
    start = "\n".join(lines[:5])
    harm, page = TOLD[name]
    assert len(lines) <= 30 and "error: " in start and re.search(harm, start) and page in start, f"{name}:\n{text}"


@pytest.mark.skipif(not CORPUS, reason="needs SITETAPE_CORPUS")
@pytest.mark.parametrize(("table", "harmful", "false_alarms"), [("starlight.tsv", 23, 0), ("real.tsv", 17, 1)])
def test_harmful_deploys_are_stopped_and_harmless_ones_pass(table, harmful, false_alarms, tmp_path):
    deploys = Path(CORPUS) / "deploys"
    command = [sys.executable, deploys / "replay", keeping_diffs(tmp_path), deploys / table]
    said = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    stopped, total, alarms = map(int, re.search(r"(\d+) of (\d+) harmful deploys stopped; (\d+) of", said).groups())
    assert (stopped, total) == (harmful, harmful), said
    assert alarms <= false_alarms, said
    with (deploys / table).open() as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    for row in rows:
        text = (tmp_path / f"{row['new']}.cassette.txt").read_text()
        if row["label"] == "red":
            assert_told(row["new"], text)
        elif not re.search("^(error|warning): ", text, re.MULTILINE):
            assert len([line for line in text.splitlines() if not line.startswith("! ")]) <= 5, text
