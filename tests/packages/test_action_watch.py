"""The action with `history`, night after night, each on a new runner."""

import os
import shutil
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from github import FORK, PERSON, READER, ROOT, WRITER, Job

SITETAPE = os.environ["SITETAPE"]
TOLD = ["POST /issues/100/comments", "PATCH /issues/100"]


class Pages(SimpleHTTPRequestHandler):
    def send_head(self):
        return self.send_error(500) if self.server.is_down else super().send_head()

    def end_headers(self):
        if self.server.robots_tag:
            self.send_header("X-Robots-Tag", self.server.robots_tag)
        super().end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Pages, directory=ROOT / "samples/brochure")) as server:
        server.is_down, server.robots_tag = False, None
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def night(github, site, tmp_path):
    def night(token=WRITER, args="", **inputs):
        github.writes.clear()
        inputs |= {"site": f"http://127.0.0.1:{site.server_port}", "name": "live", "history": ".sitetape/history"}
        args += "\n--as=https://pots.example\n--retries=0"
        workspace = Path(tempfile.mkdtemp(dir=tmp_path))
        return Job(github, workspace, token, event="schedule", payload={}, binary=SITETAPE, args=args, **inputs)

    return night


def test_four_nights_write_only_what_is_new_or_resolved(github, site, night):
    first = night()
    assert (first.failed, github.writes) == (False, []), first.log
    assert (first.workspace / ".sitetape/.gitignore").exists()

    site.robots_tag = "noindex, `@acme/all` <b>"
    second = night()
    assert (second.outputs["result"], github.writes) == ("failed", ["POST /issues"]), second.log
    (issue,) = github.issues
    assert "indexable" in issue["body"] and "/actions/runs/5002" in issue["body"]
    assert not any("@acme" in prose for prose in issue["body"].split("`")[::2])

    assert (night().outputs["result"], github.writes) == ("failed", [])

    site.robots_tag = None
    assert (night().failed, github.writes, issue["state"]) == (False, TOLD, "closed")
    assert github.comments[-1]["body"].startswith("### Resolved")
    assert (night().failed, github.writes) == (False, [])

    site.is_down = True
    assert (night().failed, github.writes, issue["state"]) == (True, TOLD, "open")
    assert "`outage`" in github.comments[-1]["body"] and len(github.issues) == 1


def test_an_evicted_cache_is_made_up_for_by_this_branchs_own_artifact(github, site, night, tmp_path):
    night()
    (tmp_path / "other").mkdir()
    github.add_artifact("sitetape-live.history", tmp_path / "other", 1, repository=FORK)
    github.add_artifact("sitetape-live.history", tmp_path / "other", 2, branch="topic")
    github.caches.clear()
    site.robots_tag = "noindex"
    job = night()
    assert job.outputs["result"] == "failed" and "download-artifact" in job.used, job.log


def test_a_lost_history_is_never_green_until_someone_says_so(github, site, night):
    night()
    github.caches.clear()
    github.artifacts.clear()
    site.robots_tag = "noindex"
    for writes in (["POST /issues"], []):
        job = night()
        assert (job.failed, job.outputs["result"], github.writes) == (True, "undecided", writes), job.log
    assert "no earlier recording" in github.issues[0]["body"] and not github.caches
    site.robots_tag = None
    assert (night(update="true").failed, github.issues[0]["state"]) == (False, "closed")
    site.robots_tag = "noindex"
    assert night().outputs["result"] == "failed"


def test_news_that_could_not_be_written_is_written_the_next_night(github, site, night):
    night()
    github.add_issue(PERSON, body="<!-- sitetape-live watch -->\nWhat is this?")
    site.robots_tag = "noindex"
    assert "issues: write" in night(READER).log
    night()
    assert github.writes == ["POST /issues"]
    site.robots_tag = None
    github.limits = [({"x-ratelimit-remaining": "0"}, "")]
    assert night().failed and github.issues[1]["state"] == "open"
    assert not night().failed and [issue["state"] for issue in github.issues] == ["open", "closed"]


def test_a_check_that_cannot_run_resolves_nothing(github, site, night):
    night()
    site.robots_tag = "noindex"
    night()
    assert night(args="--no-such-flag").outputs["result"] == "undecided"
    assert github.issues[0]["state"] == "open" and "couldn't finish" in github.issues[0]["body"]
    night()
    assert "indexable" in github.issues[0]["body"]


def test_old_recordings_go_but_not_the_green_one(github, site, night):
    night()
    saved = Path(github.caches[-1]["copy"])
    (green,) = saved.glob("*.cassette")
    for number in range(20):
        shutil.copy(green, green.with_stem(f"{green.stem}_{number}"))
    site.robots_tag = "noindex"
    night()
    kept = [path.name for path in Path(github.caches[-1]["copy"]).glob("*.cassette")]
    assert len(kept) == 15 and green.name in kept
