"""The release workflow's own scripts, run on stand-ins for the five binaries, and the npm package that they make."""

import json
import os
import re
import shutil
import subprocess
import tarfile
import tomllib
from pathlib import Path

import pytest
import yaml
from github import ROOT

JOBS = yaml.safe_load((ROOT / ".github/workflows/release.yml").read_text())["jobs"]
VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]["version"]
PLATFORMS = {"darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64"}
# The first major version of each that runs on Node 24. Runners have dropped Node 20.
FOR_NODE_24 = {
    "cache": 5,
    "checkout": 5,
    "download-artifact": 7,
    "setup-node": 5,
    "setup-python": 6,
    "upload-artifact": 6,
}


def run_step(job, name, folder, **variables):
    (script,) = [step["run"] for step in JOBS[job]["steps"] if step.get("name", "").startswith(name)]
    environment = os.environ | {"GITHUB_REF_NAME": f"v{VERSION}", **variables}
    subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=folder, env=environment, check=True)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    clone = tmp_path_factory.mktemp("clone")
    for name in (
        "Cargo.toml",
        "Cargo.lock",
        "README.md",
        "LICENSE-APACHE",
        "LICENSE-MIT",
        "src",
        "templates",
        "packages",
    ):
        (clone / name).symlink_to(ROOT / name)
    (clone / "target/dist").mkdir(parents=True)
    for build in JOBS["build"]["strategy"]["matrix"]["include"]:
        is_windows = "windows" in build["os"]
        program = clone / "target/dist" / ("sitetape.exe" if is_windows else "sitetape")
        program.write_text(f'#!/bin/sh\nexec "{os.environ["SITETAPE"]}" "$@"\n')
        program.chmod(0o755)
        name = f"sitetape-v{VERSION}-{build['target']}"
        run_step("build", "Pack the binary", clone, NAME=name, RUNNER_OS="Windows" if is_windows else "Linux")
        shutil.rmtree(clone / name)
    run_step("gather", "Pack the npm package", clone)
    return clone / "dist"


def test_a_release_has_what_the_action_and_npm_need(release, tmp_path):
    subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS"], cwd=release, check=True)
    assert re.fullmatch(r"[0-9a-f]{64}\n", (release / "SOURCE_HASH").read_text())
    with tarfile.open(release / f"sitetape-{VERSION}.tgz") as package:
        programs = [entry for entry in package if entry.name.startswith("package/bin/")]
    assert {Path(entry.name).parent.name for entry in programs if entry.mode & 0o111} == PLATFORMS
    shutil.copytree(release, tmp_path / "dist")
    run_step("try-npm", "Try", tmp_path)


@pytest.fixture(scope="module")
def npms(tmp_path_factory):
    folder = tmp_path_factory.mktemp("npm")
    packages = ["npm10@npm:npm@10.9.4", "npm11@npm:npm@11.6.2"]
    subprocess.run(
        ["npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--prefix", folder, *packages], check=True
    )
    return {major: folder / f"node_modules/npm{major}/bin/npm-cli.js" for major in (10, 11)}


@pytest.mark.parametrize("maker", [10, 11])
def test_npm_ci_takes_another_platforms_lock_file_and_asks_no_registry(release, npms, github, tmp_path, maker):
    def npm(major, *args):
        options = [
            f"--registry={github.url}",
            f"--cache={tmp_path}/cache{major}{args[0]}",
            "--no-audit",
            "--no-update-notifier",
        ]
        subprocess.run(["node", npms[major], *args, *options], cwd=tmp_path, check=True)

    package = Path(shutil.copy(release / f"sitetape-{VERSION}.tgz", tmp_path))
    (tmp_path / "package.json").write_text("{}")
    npm(maker, "install", "--save-dev", f"./{package.name}", "--os=darwin", "--cpu=arm64")
    assert list(json.loads((tmp_path / "package-lock.json").read_text())["packages"]) == ["", "node_modules/sitetape"]
    for major in npms:
        shutil.rmtree(tmp_path / "node_modules")
        npm(major, "ci")
        assert VERSION in subprocess.check_output([tmp_path / "node_modules/.bin/sitetape", "--version"], text=True)
    assert github.reads == []


def test_the_wheel_is_built_and_tried_with_a_python_that_it_accepts():
    least = int(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"].split(".")[1])
    steps = json.dumps(JOBS["build"]["steps"])
    chosen = re.findall(r'(?:/opt/python/cp3|"python-version": "3\.)(\d+)', steps)
    assert len(chosen) == 2 and all(int(minor) >= least for minor in chosen) and "pipx" not in steps
    for build in JOBS["build"]["strategy"]["matrix"]["include"]:
        assert ("manylinux" in build.get("container", "")) == ("linux" in build["target"])


def test_every_action_that_is_used_or_shown_runs_on_node_24():
    files = [ROOT / "action.yml", ROOT / "README.md", *ROOT.glob(".github/workflows/*"), *ROOT.glob("docs/*.md")]
    used = {found for file in files for found in re.findall(r"uses: actions/([\w-]+)\S*@v(\d+)", file.read_text())}
    assert used and [name for name, major in used if int(major) < FOR_NODE_24[name]] == []
