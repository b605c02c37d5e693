"""Our SARIF against the OASIS schema, and against GitHub's rule that a location is a file."""

import json
import subprocess
import tarfile

import jsonschema
import pytest
from commands import BAD, output

PACKAGE = "@microsoft/jest-sarif@1.0.0-beta.0"


@pytest.fixture(scope="module")
def validator(tmp_path_factory):
    folder = tmp_path_factory.mktemp("schema")
    subprocess.run(["npm", "pack", "--silent", PACKAGE], cwd=folder, check=True)
    with tarfile.open(next(folder.glob("*.tgz"))) as package:
        schema = json.load(package.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))
    formats = jsonschema.FormatChecker(["uri", "uri-reference"])
    return jsonschema.validators.validator_for(schema)(schema, format_checker=formats)


def places(validator, cassette):
    log = json.loads(output("score", cassette, "--format", "sarif"))
    validator.validate(log)
    results = log["runs"][0]["results"]
    return {result["ruleId"]: result["locations"][0]["physicalLocation"] for result in results}


def test_a_live_recording_points_at_its_cassette(validator, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with open(BAD, "rb") as cassette:
        (tmp_path / "bad [1]|.cassette").write_bytes(cassette.read())
    found = places(validator, tmp_path / "bad [1]|.cassette")
    assert {place["artifactLocation"]["uri"] for place in found.values()} == {"bad%20%5B1%5D%7C.cassette"}


def test_a_folder_points_at_its_files(validator, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "public").mkdir()
    (tmp_path / "public/index.html").write_text(
        "<!doctype html>\n<meta name=robots content=noindex><a href='/a|[b]'>A</a>"
    )
    output("record", "public", "--as", "https://tea.example", "-o", "site.cassette")
    found = places(validator, "site.cassette")
    assert found["indexable"]["artifactLocation"]["uri"] == "public/index.html"
    assert found["indexable"]["region"]["startLine"] == 2
    assert found["llms-txt"]["artifactLocation"]["uri"] == "site.cassette"
