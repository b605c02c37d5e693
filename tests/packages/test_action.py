import hashlib
import io
import os
import re
import shutil
import socket
import subprocess
import tarfile
import tomllib
from pathlib import Path

import pytest
from github import BOT, PERSON, READER, ROOT, Job, pull_request

SITETAPE = os.environ["SITETAPE"]
COMPANY = Path(os.environ.get("SITETAPE_SITES", "missing")) / "company/run"


@pytest.fixture
def workspace(tmp_path):
    shutil.copytree(ROOT / "samples/brochure", tmp_path / "web/public")
    subprocess.run([SITETAPE, "init", "public", "--as", "https://pots.example"], cwd=tmp_path / "web", check=True)
    return tmp_path / "web"


@pytest.mark.skipif(not COMPANY.exists(), reason="SITETAPE_SITES names no real sites")
def test_a_good_deploy_and_a_bad_one_share_one_comment(github, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    start = f"bash '{COMPANY}' {port}"
    init = ["init", f"http://127.0.0.1:{port}", "--as", "https://www.acme.example", "--start", start]
    subprocess.run([SITETAPE, *init], cwd=tmp_path, check=True)
    with (tmp_path / "sitetape.toml").open("a") as config:
        config.write("[rules.price-in-html]\npages = '/pricing/'\nselect = '.price'\nmatches = '\\$\\d+'\n")
    pasted = github.add_comment("<!-- sitetape -->\nWhat is this?", PERSON)
    for number in range(120):
        github.add_comment(f"Preview {number} is ready.", BOT)

    good = Job(github, tmp_path, binary=SITETAPE, start=f"EDIT='echo >> hugo.toml' {start}")
    assert (good.failed, good.outputs["result"]) == (False, "passed"), good.log
    assert "::error" not in good.log and "No check moved" in good.summary
    assert github.comments[-1]["body"] == f"<!-- sitetape -->\n{good.summary}"

    edit = r"""EDIT='sed -i "s,\$[0-9]* per month,," layouts/_default/pricing.html'"""
    bad = Job(github, tmp_path, binary=SITETAPE, start=f"{edit} {start}")
    assert (bad.failed, bad.outputs["result"]) == (True, "failed"), bad.log
    assert re.search(r"^::error .*rule\.price-in-html", bad.log, re.M) and "$19 per month" in bad.summary
    assert github.comments[-1]["body"] == f"<!-- sitetape -->\n{bad.summary}"
    assert len(github.comments) == 122 and pasted["body"].endswith("What is this?")
    subprocess.run([SITETAPE, "verify", f"{github.artifacts[-1]['copy']}/new.cassette"], check=True)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_a_forks_token_costs_only_the_comment(github, workspace, tmp_path):
    inputs = {"binary": SITETAPE, "working-directory": "web"}
    good = Job(github, tmp_path, READER, **inputs)
    assert not good.failed and "::notice" in good.log, good.log
    (workspace / "public/llms.txt").unlink()
    bad = Job(github, tmp_path, READER, **inputs)
    assert bad.failed and "llms-txt" in bad.summary and not github.comments


def test_a_site_named_by_its_folder_is_held_to_its_baseline(github, workspace):
    (workspace / "public/llms.txt").unlink()
    job = Job(github, workspace, binary=SITETAPE, site="public")
    assert job.outputs["result"] == "failed" and "llms-txt" in job.summary, job.log


def test_inputs_arrive_as_they_were_typed(github, workspace):
    label = 'it\'s $(touch ran) `touch ran`; "v2" *'
    job = Job(github, workspace, binary=SITETAPE, site="site", args=f"--min-ari 1\r\n\n--label={label}\n")
    assert not job.failed and label in job.log and "ARI-100 at least 1" in job.log, job.log
    assert not (workspace / "ran").exists()


def test_a_check_that_cannot_be_done_replaces_the_last_result(github, workspace):
    github.add_comment("<!-- sitetape -->\n# sitetape passed", BOT)
    job = Job(github, workspace, binary=SITETAPE, start="exit 3")
    assert (job.failed, job.outputs["result"]) == (True, "undecided")
    assert "couldn't finish" in github.comments[0]["body"] and not github.artifacts


def test_a_long_result_is_cut_to_fit_a_comment(github, workspace):
    Job(github, workspace, binary=SITETAPE, args="--expect=llms-txt=fail\n" * 3000)
    assert "too long to show" in github.comments[0]["body"]


def test_no_upload_decides_the_result(github, workspace):
    on_premises = Job(github, workspace, binary=SITETAPE, server="https://git.acme.example")
    assert not on_premises.failed and "upload-artifact" not in on_premises.used
    github.is_storage_down = True
    job = Job(github, workspace, binary=SITETAPE)
    assert not job.failed and "upload-artifact" in job.used


@pytest.mark.parametrize(
    ("headers", "message"), [({"x-ratelimit-remaining": "0"}, ""), ({}, "You have exceeded a secondary rate limit")]
)
def test_a_rate_limit_is_no_missing_permission(github, workspace, headers, message):
    github.limits = [(headers, message)]
    job = Job(github, workspace, binary=SITETAPE)
    assert not job.failed and "rate limit" in job.log and "pull-requests: write" not in job.log


def test_a_short_wait_is_kept(github, workspace):
    github.limits = [({"retry-after": "0"}, "")]
    assert "::warning" not in Job(github, workspace, binary=SITETAPE).log and len(github.comments) == 1


@pytest.mark.parametrize("event", ["deployment_status", "workflow_run"])
def test_an_event_that_names_only_a_commit_gets_a_comment_or_a_notice(github, workspace, event):
    commit = "4" * 40
    payload = {"deployment": {"sha": commit}} if event == "deployment_status" else {event: {"head_sha": commit}}
    github.pulls = [pull_request() | {"number": number} for number in range(200, 320)]
    job = Job(github, workspace, event=event, payload=payload, binary=SITETAPE)
    assert not job.failed and "::notice title=sitetape::No open pull request" in job.log, job.log
    github.pulls.append(pull_request(commit))
    job = Job(github, workspace, event=event, payload=payload, binary=SITETAPE)
    assert [comment["on"] for comment in github.comments] == [7], job.log


def test_npms_shim_is_never_started(github, workspace):
    """On Windows it is a shell script, which Node can't start. Here a file that isn't executable stands for it."""
    launcher = workspace / "node_modules/sitetape/dist/launcher.js"
    launcher.parent.mkdir(parents=True)
    spawn = f'require("child_process").spawnSync("{SITETAPE}", process.argv.slice(2))'
    launcher.write_text(f"process.exit({spawn}.status)")
    (workspace / "node_modules/.bin").mkdir()
    (workspace / "node_modules/.bin/sitetape").write_text("#!/bin/sh\n")
    job = Job(github, workspace, binary="node_modules/.bin/sitetape")
    assert job.outputs["result"] == "passed", job.log


def publish(github):
    """A release of this source. It gives the URL's path of the binary's archive."""
    tag = "v" + tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]["version"]
    name = f"sitetape-{tag}-{os.uname().machine}-unknown-linux-gnu"
    script = f'#!/bin/sh\nexec "{SITETAPE}" "$@"\n'.encode()
    entry, packed = tarfile.TarInfo(f"{name}/bin/sitetape"), io.BytesIO()
    entry.size, entry.mode = len(script), 0o755
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(script))
    release, whole = f"/acme/sitetape/releases/download/{tag}", packed.getvalue()
    source_hash = subprocess.check_output(["node", "packages/action/main.mjs", "source-hash"], cwd=ROOT)
    github.files[f"{release}/SOURCE_HASH"] = source_hash
    github.files[f"{release}/SHA256SUMS"] = f"{hashlib.sha256(whole).hexdigest()}  {name}.tar.gz\n".encode()
    github.files[f"{release}/{name}.tar.gz"] = whole
    return f"{release}/{name}.tar.gz"


def test_any_ref_with_a_releases_source_downloads_it_and_a_push_caches_it_for_pull_requests(github, workspace):
    publish(github)
    push = Job(github, workspace, event="push", payload={})
    assert push.outputs["result"] == "passed" and not github.comments, push.log
    github.files.clear()
    job = Job(github, workspace)
    assert job.outputs["result"] == "passed" and "cache/save" not in job.used, job.log


def test_a_release_whose_checksum_is_wrong_is_refused(github, workspace):
    github.files[publish(github)] += b"\0"
    job = Job(github, workspace)
    assert job.failed and "doesn't match" in job.log and not github.caches


def test_a_release_of_other_source_is_not_used(github, workspace):
    github.files[str(Path(publish(github)).with_name("SOURCE_HASH"))] = b"other"
    (workspace / "cargo").write_text("#!/bin/sh\necho cargo $1; exit 1")
    (workspace / "cargo").chmod(0o755)
    job = Job(github, workspace, run={"PATH": f"{workspace}:{os.environ['PATH']}"})
    assert job.failed and "cargo install" in job.log and "couldn't be built" in job.log
