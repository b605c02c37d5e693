"""A user's tests, which run where the wheel is installed."""

import urllib.error
import urllib.request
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


def test_a_loss_since_the_base_fails_until_it_is_accepted():
    config = "repository/sitetape.toml"
    Path("repository/public/llms.txt").unlink()
    with pytest.raises(AssertionError, match="llms-txt"):
        sitetape.check("pots", base="HEAD", config=config)
    sitetape.accept("it is retired", config=config)
    assert "it is retired" in Path(config).read_text()
    sitetape.check("pots", base="HEAD", fail_on="regression", config=config)


def test_a_history_gives_alerts():
    options = {"history": Path("history"), "public_url": "https://pots.example"}
    sitetape.check("watched", **options)
    Path("watched/llms.txt").unlink()
    assert "llms-txt" in [alert["check"] for alert in sitetape.check_result("watched", **options)["alerts"]["new"]]
    sitetape.check("watched", update=True, **options)


def test_pages_are_listed_and_read():
    assert all(page["html"]["characters"] > 0 for page in sitetape.read(SHOP))
    assert "Assam" in sitetape.read(SHOP, "/products/assam")["markdown"]


def test_a_miss_is_known_as_soon_as_it_is_answered():
    with sitetape.serve(SHOP, miss_status=404) as url:
        assert url.misses() == []
        with pytest.raises(urllib.error.HTTPError, match="404"):
            urllib.request.urlopen(f"{url}/search?q=mug")
        assert [(miss["method"], miss["path"]) for miss in url.misses()] == [("GET", "/search?q=mug")]
    assert len(url.misses()) == 1
