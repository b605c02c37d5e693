import hashlib
import io
import os
import shutil
import socket
import subprocess
import tarfile
from pathlib import Path

import pytest
from github import BOT, READER, ROOT, GitHub, Job

SITETAPE = os.environ["SITETAPE"]
COMPANY = Path(os.environ.get("SITETAPE_SITES", "missing")) / "company/run"
PERSON = {"login": "reader", "type": "User"}


@pytest.fixture
def github():
    with GitHub() as server:
        yield server
        server.shutdown()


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

    good = Job(github, tmp_path, tmp_path, binary=SITETAPE, start=f"EDIT='echo >> hugo.toml' {start}")
    assert (good.failed, good.outputs["result"]) == (False, "passed"), good.log
    assert "::error" not in good.log and "No check moved" in good.summary
    assert github.comments[-1]["body"] == f"<!-- sitetape -->\n{good.summary}"

    edit = r"""EDIT='sed -i "s,\$[0-9]* per month,," layouts/_default/pricing.html'"""
    bad = Job(github, tmp_path, tmp_path, binary=SITETAPE, start=f"{edit} {start}")
    assert (bad.failed, bad.outputs["result"]) == (True, "failed"), bad.log
    assert "::error title=sitetape rule.price-in-html" in bad.log and "$19 per month" in bad.summary
    assert github.comments[-1]["body"] == f"<!-- sitetape -->\n{bad.summary}"
    assert len(github.comments) == 122 and pasted["body"].endswith("What is this?")
    subprocess.run([SITETAPE, "verify", bad.used["actions/upload-artifact"]["path"]], check=True)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_a_forks_token_costs_only_the_comment(github, workspace, tmp_path):
    inputs = {"binary": SITETAPE, "working-directory": "web"}
    good = Job(github, tmp_path, tmp_path, READER, **inputs)
    assert not good.failed and "::notice" in good.log, good.log
    (workspace / "public/llms.txt").unlink()
    bad = Job(github, tmp_path, tmp_path, READER, **inputs)
    assert bad.failed and "llms-txt" in bad.summary and not github.comments


def test_a_site_named_by_its_folder_is_held_to_its_baseline(github, workspace, tmp_path):
    (workspace / "public/llms.txt").unlink()
    job = Job(github, workspace, tmp_path, binary=SITETAPE, site="public")
    assert job.outputs["result"] == "failed" and "llms-txt" in job.summary, job.log


def test_inputs_arrive_as_they_were_typed(github, workspace, tmp_path):
    label = 'it\'s $(touch ran) `touch ran`; "v2" *'
    job = Job(github, workspace, tmp_path, binary=SITETAPE, site="site", args=f"--min-ari 1\r\n\n--label={label}\n")
    assert not job.failed and label in job.summary and "ARI-100 at least 1" in job.summary, job.log
    assert not (workspace / "ran").exists()


def test_a_check_that_cannot_be_done_replaces_the_last_result(github, workspace, tmp_path):
    github.add_comment("<!-- sitetape -->\n# sitetape passed", BOT)
    job = Job(github, workspace, tmp_path, binary=SITETAPE, start="exit 3")
    assert (job.failed, job.outputs["result"]) == (True, "undecided")
    assert "couldn't finish" in github.comments[0]["body"] and "actions/upload-artifact" not in job.used


def test_a_long_result_is_cut_to_fit_a_comment(github, workspace, tmp_path):
    Job(github, workspace, tmp_path, binary=SITETAPE, args="--expect=llms-txt=pass\n" * 3000)
    assert "too long to show" in github.comments[0]["body"]


@pytest.mark.parametrize("is_whole", [True, False])
def test_a_release_is_used_if_its_checksum_fits(github, workspace, tmp_path, is_whole):
    name = f"sitetape-v9.0.0-{os.uname().machine}-unknown-linux-gnu"
    script = f'#!/bin/sh\nexec "{SITETAPE}" "$@"\n'.encode()
    entry, packed = tarfile.TarInfo(f"{name}/bin/sitetape"), io.BytesIO()
    entry.size, entry.mode = len(script), 0o755
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(script))
    release, whole = "/acme/sitetape/releases/download/v9.0.0", packed.getvalue()
    github.files[f"{release}/SHA256SUMS"] = f"{hashlib.sha256(whole).hexdigest()}  {name}.tar.gz\n".encode()
    github.files[f"{release}/{name}.tar.gz"] = whole if is_whole else whole[:-1]
    job = Job(github, workspace, tmp_path, ref="v9.0.0")
    assert (job.outputs["result"] == "passed") == is_whole, job.log
    assert ("doesn't match" in job.log) != is_whole
