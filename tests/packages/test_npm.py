import shutil
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest

ROOT = Path(__file__).parents[2]
MAIN_JOB = ["diff", "cassettes/shop.cassette", "cassettes/shop-bad-deploy.cassette"]


@pytest.fixture(scope="module", autouse=True)
def installed(project, built, run):
    (project / "package.json").write_text("{}")
    run("npm", "install", "--offline", "--ignore-scripts", "--no-audit", *built.glob("*.tgz"), cwd=project)


def test_the_main_job(project, run):
    assert "+ x-robots-tag: noindex" in run("npx", "--offline", "sitetape", *MAIN_JOB, cwd=project)
    run("npx", "--offline", "sitetape", *MAIN_JOB, "--fail-on", "regression", cwd=project, status=1)


def test_the_recipes_and_the_api(project, run, explanation):
    (project / "explanation.txt").write_text(explanation)
    shutil.copy(ROOT / "examples/recipes/site.test.mjs", project)
    shutil.copy(ROOT / "tests/packages/user/api.test.cjs", project)
    assert "# pass 10" in run("node", "--test", "--test-reporter=tap", "site.test.mjs", "api.test.cjs", cwd=project)


def test_the_types_reach_a_typescript_user(project, run):
    source = 'import { score } from "sitetape";\nconst grade: number = score("a").ari.grade;\n'
    (project / "user.mts").write_text(source)
    tsc = ROOT / "packages/node_modules/typescript/bin/tsc"
    errors = run("node", tsc, "--strict", "--noEmit", "--module", "node20", "user.mts", cwd=project, status=2)
    assert errors.count("error TS") == 1 and "is not assignable to type 'number'" in errors


def test_stopping_the_launcher_stops_the_program(project):
    command = ["node_modules/.bin/sitetape", "serve", "cassettes/shop.cassette"]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, text=True) as launcher:
        url = urlsplit(launcher.stdout.readline().strip())
        launcher.terminate()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((url.hostname, url.port))
