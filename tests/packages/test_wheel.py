import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MAIN_JOB = ["diff", "cassettes/shop.cassette", "cassettes/shop-bad-deploy.cassette"]


@pytest.fixture(scope="module")
def scripts(project, built, run):
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=project)
    python = project / "venv/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", *built.glob("*.whl"), "pytest==9.2.0", cwd=project)
    return python.parent


def test_the_main_job(project, scripts, run):
    assert "+ x-robots-tag: noindex" in run(scripts / "sitetape", *MAIN_JOB, cwd=project)
    run(scripts / "python", "-m", "sitetape", *MAIN_JOB, "--fail-on", "regression", cwd=project, status=1)


def test_the_recipes_and_the_api(project, scripts, run, explanation):
    (project / "explanation.txt").write_text(explanation)
    shutil.copy(ROOT / "examples/recipes/test_site.py", project)
    shutil.copy(ROOT / "tests/packages/user/api.py", project / "test_api.py")
    assert "10 passed" in run(scripts / "pytest", "-q", "test_site.py", "test_api.py", cwd=project)
