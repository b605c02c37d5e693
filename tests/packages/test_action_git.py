"""The action with `base`, in the checkout of one commit that actions/checkout makes."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from github import FORK, OURS, ROOT, Job, pull_request

SITETAPE = os.environ["SITETAPE"]
NOINDEX = '<meta name="robots" content="noindex">'


def git(folder, *args):
    identity = ["-c", "user.name=Ada", "-c", "user.email=ada@pots.example"]
    return subprocess.check_output(["git", *identity, *args], cwd=folder, text=True).strip()


class Origin:
    """A repository whose site is in the folder web/. Its build notes each time that it runs."""

    def __init__(self, temp):
        self.temp, self.folder, self.log = temp, temp / "origin", temp / "builds"
        web = self.folder / "web"
        shutil.copytree(ROOT / "samples/brochure", web / "src")
        (web / ".gitignore").write_text("public\n")
        (web / "build").write_text(f"rm -rf public; cp -r src public; echo built >>'{self.log}'\n")
        git(self.folder, "init", "-qb", "main")
        git(self.folder, "config", "uploadpack.allowAnySHA1InWant", "true")
        self.commit()
        config = "[sites.site]\nurl = 'public'\nstart = 'sh build'\nbase = 'origin/main'\n"
        (web / "sitetape.toml").write_text(f"{config}record.as = 'https://pots.example'\n")
        self.commit()

    def commit(self):
        git(self.folder, "add", "-A")
        git(self.folder, "commit", "-qm", "A change", "--allow-empty")
        return git(self.folder, "rev-parse", "HEAD")

    def hide_home(self):
        """Commits a fault, and gives its line."""
        home = self.folder / "web/src/index.html"
        before, after = home.read_text().split("</head>")
        home.write_text(f"{before}\n{NOINDEX}\n</head>{after}")
        self.commit()
        return before.count("\n") + 2

    def merged(self, branch, base="main"):
        """The commit that GitHub makes for a pull request."""
        git(self.folder, "switch", "-qd", base)
        git(self.folder, "merge", "-q", "--no-ff", "-m", "Merge", branch)
        git(self.folder, "update-ref", "refs/pull/7/merge", "HEAD")
        return git(self.folder, "rev-parse", "HEAD")

    def checkout(self, commit, ref="pull/7/merge"):
        workspace = Path(tempfile.mkdtemp(dir=self.temp))
        git(workspace, "init", "-q")
        git(workspace, "remote", "add", "origin", self.folder.as_uri())
        git(workspace, "fetch", "-q", "--no-tags", "--depth=1", "origin", f"+{commit}:refs/remotes/{ref}")
        git(workspace, "switch", "-qd", commit)
        return workspace

    def builds(self):
        """How many there were since the last call."""
        count = self.log.read_text().count("built") if self.log.exists() else 0
        self.log.write_text("")
        return count


@pytest.fixture
def origin(tmp_path):
    return Origin(tmp_path)


def job_in(github, workspace, **options):
    return Job(github, workspace, binary=SITETAPE, **{"working-directory": "web"}, **options)


def test_a_pull_request_is_held_to_its_base_which_is_built_once(github, origin):
    git(origin.folder, "switch", "-qc", "topic")
    origin.commit()
    good = job_in(github, origin.checkout(origin.merged("topic")))
    assert (good.outputs["result"], origin.builds()) == ("passed", 2), good.log

    git(origin.folder, "switch", "-q", "topic")
    line = origin.hide_home()
    bad = job_in(github, origin.checkout(origin.merged("topic")))
    assert (bad.failed, bad.outputs["result"], origin.builds()) == (True, "failed", 1), bad.log
    assert f"::error file=web/src/index.html,line={line},title=sitetape " in bad.log
    assert json.loads(Path(bad.outputs["report"]).read_text())["result"] == "failed"
    assert len(github.caches) == len(github.comments) == 1 and "noindex" in github.comments[0]["body"]


def test_a_pull_request_to_another_branch_answers_only_for_its_own_changes(github, origin):
    git(origin.folder, "switch", "-qc", "next")
    origin.hide_home()
    git(origin.folder, "switch", "-qc", "topic")
    origin.commit()
    workspace = origin.checkout(origin.merged("topic", "next"))
    job = job_in(github, workspace, payload={"pull_request": pull_request(base="next")})
    assert job.outputs["result"] == "passed", job.log


def test_a_push_to_the_base_is_held_to_what_was_there_before(github, origin):
    before = origin.commit()
    origin.hide_home()
    after = [origin.commit() for _ in range(3)][-1]
    job = job_in(github, origin.checkout(after, "origin/main"), event="push", payload={"before": before})
    assert job.outputs["result"] == "failed" and not github.writes, job.log


@pytest.mark.parametrize("base", ["", "v1", "main"])
def test_a_branch_far_behind_finds_its_merge_base(github, origin, base):
    git(origin.folder, "switch", "-qc", "topic")
    origin.hide_home()
    head = origin.commit()
    git(origin.folder, "switch", "-q", "main")
    for _ in range(105):
        git(origin.folder, "commit", "-qm", "More", "--allow-empty")
    git(origin.folder, "tag", "v1")
    job = job_in(github, origin.checkout(head, "origin/topic"), event="push", payload={"before": "0" * 40}, base=base)
    assert job.outputs["result"] == "failed", job.log


def test_a_base_that_cannot_be_fetched_says_what_to_set(github, origin):
    job = job_in(github, origin.checkout(origin.commit()), base="origin/trunk")
    assert job.failed and "fetch-depth: 0" in job.log and origin.builds() == 0


def privileged(event, head, repository):
    return {
        "pull_request_target": {"pull_request": pull_request(head, repository)},
        "workflow_run": {"workflow_run": {"head_sha": head, "head_repository": repository}},
        "deployment_status": {"deployment": {"sha": head}},
        "issue_comment": {"issue": {"number": 7, "pull_request": {}}},
    }[event]


@pytest.mark.parametrize("event", ["pull_request_target", "workflow_run", "deployment_status", "issue_comment"])
def test_a_forks_build_never_runs_beside_a_token_that_can_write(github, origin, event):
    main = origin.commit()
    git(origin.folder, "switch", "-qc", "topic")
    head = origin.commit()
    run = {"GITHUB_SHA": head if event == "deployment_status" else main}
    for repository, builds in [(FORK, 0), (None, 0), (OURS, 2)]:
        github.pulls = [pull_request(head, repository)]
        job = job_in(github, origin.checkout(head), event=event, payload=privileged(event, head, repository), run=run)
        assert (origin.builds(), job.failed) == (builds, builds == 0), job.log
        assert ("may be a fork's" in job.log) == (builds == 0)
    assert len(github.comments) == 1


def test_a_deployment_with_no_pull_request_is_built_only_if_it_is_of_a_branch(github, origin):
    head = origin.commit()
    options = {"event": "deployment_status", "payload": {"deployment": {"sha": head}}, "run": {"GITHUB_SHA": head}}
    assert job_in(github, origin.checkout(head), **options).failed and origin.builds() == 0
    github.branch_heads.add(head)
    assert not job_in(github, origin.checkout(head), **options).failed and origin.builds() == 2


def test_a_forks_output_can_be_checked_from_the_default_branch(github, origin):
    main = origin.commit()
    workspace = origin.checkout(main, "origin/main")
    shutil.copytree(workspace / "web/src", workspace / "web/public")
    (workspace / "web/public/llms.txt").unlink()
    (workspace / "web/build").write_text("touch ran")
    event = "pull_request_target"
    options = {"event": event, "payload": privileged(event, "4" * 40, FORK), "run": {"GITHUB_SHA": main}}
    assert "compared with itself" in job_in(github, workspace, **options).log
    assert "doesn't run for a fork" in job_in(github, workspace, site="site", start="sh build", **options).log
    job = job_in(github, workspace, site="site", **options)
    assert job.outputs["result"] == "failed" and "llms-txt" in github.comments[0]["body"], job.log
    assert not (workspace / "web/ran").exists()
