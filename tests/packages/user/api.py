"""A user's tests, which run where the wheel is installed."""

from pathlib import Path

import pytest
import sitetape

SHOP, BAD = "cassettes/shop.cassette", Path("cassettes/shop-bad-deploy.cassette")


def test_results_are_the_json():
    assert sitetape.score(SHOP)["ari"]["grade"] == "A+"
    assert "indexable" in [move["id"] for move in sitetape.diff(SHOP, BAD)["moves"]]
    assert sitetape.assess(BAD)["result"] == "undecided"
    assert [result["met"] for result in sitetape.assess(BAD, min_readiness=99)["results"]] == [False, True]


def test_a_failure_is_explained_as_in_rust(monkeypatch):
    monkeypatch.setenv("CLICOLOR_FORCE", "1")
    with pytest.raises(AssertionError) as failure:
        sitetape.assert_site(BAD, expect={"indexable": "pass"})
    assert str(failure.value).endswith(Path("explanation.txt").read_text())


def test_what_cannot_be_done_is_no_failed_assertion():
    with pytest.raises(sitetape.SitetapeError, match="cannot read --missing"):
        sitetape.assert_site("--missing")
    with pytest.raises(sitetape.SitetapeError, match="cannot read missing"), sitetape.serve("missing"):
        pass


def test_a_folder_is_recorded_and_checked():
    report = sitetape.record("public", "base.cassette", public_url="https://pots.example", args=["--label", "v1"])
    assert report["label"] == "v1"
    sitetape.check("public", baseline="base.cassette")
    Path("public/llms.txt").unlink()
    with pytest.raises(AssertionError, match="llms-txt"):
        sitetape.check("public", baseline="base.cassette")
