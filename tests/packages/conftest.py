"""Each package is installed as a user would install it, on a PATH with no Rust and no other sitetape."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from github import GitHub

ROOT = Path(__file__).parents[2]


@pytest.fixture
def github(tmp_path_factory):
    with GitHub(tmp_path_factory.mktemp("github")) as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def built():
    return Path(os.environ["SITETAPE_PACKAGES"])


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    programs = tmp_path_factory.mktemp("path")
    for name in ("git", "node", "npm", "npx", "sh"):
        (programs / name).symlink_to(shutil.which(name))
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SITETAPE")}

    def run(*command, cwd, status=0):
        done = subprocess.run(
            command, cwd=cwd, env={**environment, "PATH": str(programs)}, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """An empty project, but for the sample cassettes, two built sites, and a third in a git repository."""
    folder = tmp_path_factory.mktemp("project")
    shutil.copytree(ROOT / "cassettes", folder / "cassettes")
    shutil.copytree(ROOT / "samples" / "brochure", folder / "public")
    shutil.copytree(ROOT / "samples" / "brochure", folder / "watched")
    repository = folder / "repository"
    shutil.copytree(ROOT / "samples" / "brochure", repository / "public")
    (repository / "sitetape.toml").write_text("[sites.pots]\nurl = 'public'\nrecord.as = 'https://pots.example'\n")
    identity = ["-c", "user.name=Ada", "-c", "user.email=ada@pots.example"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run(["git", *identity, *command], cwd=repository, check=True)
    return folder


@pytest.fixture(scope="session")
def explanation():
    """What the program says of the bad deploy, which is also what Rust's `assert_site` panics with."""
    command = [os.environ["SITETAPE"], "assert", "cassettes/shop-bad-deploy.cassette", "--expect", "indexable=pass"]
    text = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert "x-robots-tag: noindex" in text
    return text
