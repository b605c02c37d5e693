"""Stand-ins for GitHub: its REST routes, its caches and artifacts, and a runner of composite actions."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import yaml

ROOT = Path(__file__).parents[2]
API = "/repos/acme/web"
OURS, FORK = {"id": 1, "default_branch": "main"}, {"id": 2}
BOT = {"login": "github-actions[bot]", "type": "Bot"}
PERSON = {"login": "reader", "type": "User"}
WRITER, READER = "writing-token", "reading-token"


def pull_request(head="1" * 40, repository=OURS, base="main"):
    return {"number": 7, "head": {"sha": head, "repo": repository}, "base": {"ref": base, "sha": "2" * 40}}


class GitHub(ThreadingHTTPServer):
    """The repository acme/web."""

    def __init__(self, storage):
        super().__init__(("127.0.0.1", 0), Routes)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.storage = storage
        self.pulls, self.issues, self.comments, self.artifacts, self.caches = [], [], [], [], []
        self.files = {}
        # Each commit that ends one of the repository's own branches.
        self.branch_heads = set()
        self.reads, self.writes = [], []
        # The headers and messages of the 403s that the next writes get.
        self.limits = []
        self.runs = 0
        self.is_storage_down = False
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def add_comment(self, body, user, number=7):
        self.comments.append({"id": 1000 + len(self.comments), "body": body, "user": user, "on": number})
        return self.comments[-1]

    def add_issue(self, user, **fields):
        self.issues.append({"number": 100 + len(self.issues), "state": "open", "user": user, **fields})
        return self.issues[-1]

    def store(self, path):
        copy = Path(tempfile.mkdtemp(dir=self.storage))
        shutil.copytree(path, copy, dirs_exist_ok=True) if path.is_dir() else shutil.copy(path, copy)
        return str(copy)

    def add_artifact(self, name, path, run, branch="main", repository=OURS):
        origin = {"id": run, "head_branch": branch, "repository_id": OURS["id"], "head_repository_id": repository["id"]}
        made = f"2030-01-01T00:00:{len(self.artifacts):02}Z"
        self.artifacts.append(
            {"name": name, "expired": False, "created_at": made, "workflow_run": origin, "copy": self.store(path)}
        )


class Routes(BaseHTTPRequestHandler):
    def answer(self, status, body, headers=()):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in [("Content-Length", len(data)), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def answer_page(self, items, query):
        page, size = int(query.get("page", 1)), min(int(query.get("per_page", 30)), 100)
        link = [("Link", f'<?page={page + 1}>; rel="next"')] if len(items) > page * size else []
        self.answer(200, items[(page - 1) * size : page * size], link)

    def do_GET(self):
        github, url = self.server, urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        github.reads.append(url.path)
        if url.path in github.files:
            return self.answer(200, github.files[url.path])
        match url.path.removeprefix(API).split("/")[1:]:
            case ["user"]:
                self.answer(403, {"message": "Resource not accessible by integration"})
            case ["pulls"]:
                self.answer_page(github.pulls, query)
            case ["pulls", "7"]:
                self.answer(200, github.pulls[0])
            case ["issues"]:
                issues = [one for one in github.issues if query.get("state", "open") in ("all", one["state"])]
                self.answer_page([one for one in issues if query.get("creator") in (None, one["user"]["login"])], query)
            case ["issues", number, "comments"]:
                self.answer_page([one for one in github.comments if one["on"] == int(number)], query)
            case ["commits", commit, "branches-where-head"]:
                self.answer(200, [{"name": "own"}] if commit in github.branch_heads else [])
            case ["compare", _]:
                self.answer(200, {"ahead_by": 1})
            case ["actions", "artifacts"]:
                self.answer(200, {"artifacts": [one for one in github.artifacts if one["name"] == query["name"]]})
            case _:
                self.answer(404, {"message": "Not Found"})

    def write(self):
        github = self.server
        fields = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if github.limits:
            headers, message = github.limits.pop(0)
            return self.answer(403, {"message": message}, headers.items())
        if self.headers["Authorization"] != f"Bearer {WRITER}":
            return self.answer(403, {"message": "Resource not accessible by integration"})
        if len(fields["body"]) > 65536:
            return self.answer(422, {"message": "Body is too long (maximum is 65536 characters)"})
        github.writes.append(f"{self.command} {self.path.removeprefix(API)}")
        match [self.command, *self.path.removeprefix(API).split("/")[1:]]:
            case ["POST", "issues"]:
                self.answer(201, github.add_issue(BOT, **fields))
            case ["POST", "issues", number, "comments"]:
                self.answer(201, github.add_comment(fields["body"], BOT, int(number)))
            case ["PATCH", "issues", "comments", number]:
                github.comments[int(number) - 1000].update(fields)
                self.answer(200, {})
            case ["PATCH", "issues", number]:
                github.issues[int(number) - 100].update(fields)
                self.answer(200, {})
            case _:
                self.answer(404, {"message": "Not Found"})

    do_POST = do_PATCH = write

    def log_message(self, *_):
        pass


class Job:
    """One run of action.yml. Its `run` steps really run, and the steps that use GitHub's own actions are acted out."""

    def __init__(self, github, workspace, token=WRITER, *, event="pull_request", payload=None, run=None, **inputs):
        """`run` changes the run's variables, such as GITHUB_SHA."""
        self.github, self.workspace = github, workspace
        github.runs += 1
        # As on a hosted runner, it is empty and has the same path each time.
        temp = github.storage / "temp"
        shutil.rmtree(temp, ignore_errors=True)
        temp.mkdir()
        payload = {"pull_request": pull_request()} if payload is None else payload
        (temp / "event.json").write_text(json.dumps({"repository": OURS, **payload}))
        (temp / "summary").write_text("")
        self.environment = os.environ | {
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_API_URL": github.url,
            "GITHUB_SERVER_URL": github.url,
            "GITHUB_REPOSITORY": "acme/web",
            "GITHUB_WORKSPACE": str(workspace),
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": str(temp / "event.json"),
            "GITHUB_REF_NAME": "7/merge" if event == "pull_request" else "main",
            "GITHUB_SHA": "3" * 40,
            "GITHUB_RUN_ID": str(5000 + github.runs),
            "GITHUB_RUN_NUMBER": str(github.runs),
            "GITHUB_RUN_ATTEMPT": "1",
            "GITHUB_STEP_SUMMARY": str(temp / "summary"),
            "GITHUB_OUTPUT": str(temp / "output"),
            "RUNNER_TEMP": str(temp),
            **(run or {}),
        }
        self.branch = self.environment["GITHUB_REF_NAME"]
        self.context = {
            "github.token": token,
            "github.action_repository": "acme/sitetape",
            "github.server_url": inputs.pop("server", "https://github.com"),
        }
        action = yaml.safe_load((ROOT / "action.yml").read_text())
        for name, declared in action["inputs"].items():
            self.context[f"inputs.{name}"] = inputs.pop(name, self.expand(declared.get("default", "")))
        assert not inputs
        self.failed, self.log, self.used = False, "", []
        for step in action["runs"]["steps"]:
            condition = step.get("if", "True")
            if (not self.failed or "!cancelled()" in condition) and self.evaluate(condition.strip("${} ")):
                succeeded = self.use(step) if "uses" in step else self.run(step, temp / "output")
                self.failed |= not succeeded and not step.get("continue-on-error")
        self.summary = (temp / "summary").read_text()
        self.outputs = {name: self.expand(output["value"]) for name, output in action["outputs"].items()}

    def evaluate(self, expression):
        expression = expression.replace("!cancelled()", "True").replace("&&", "and").replace("||", "or")
        names = r"(?<![/\w])(inputs|steps|github)\.[\w.-]+"
        return eval(
            re.sub(names, lambda found: repr(self.context.get(found[0], "")), expression), {"endsWith": str.endswith}
        )

    def expand(self, text):
        def shown(found):
            value = self.evaluate(found[1])
            return json.dumps(value) if isinstance(value, bool) else value

        return re.sub(r"\$\{\{ (.+?) \}\}", shown, str(text))

    def set_output(self, step, name, value):
        self.context[f"steps.{step.get('id')}.outputs.{name}"] = value

    def run(self, step, output):
        assert "${{" not in step["run"], "an expression would reach the shell as code"
        output.write_text("")
        environment = self.environment | {name: self.expand(value) for name, value in step.get("env", {}).items()}
        command = ["bash", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(command, cwd=self.workspace, env=environment, capture_output=True, text=True, timeout=300)
        self.log += done.stdout + done.stderr
        for name, _, value in re.findall(r"(\S+)<<(\S+)\n(.*?)\n\2\n", output.read_text(), re.DOTALL):
            self.set_output(step, name, value)
        return done.returncode == 0

    def use(self, step):
        github, action = self.github, step["uses"].split("@")[0].removeprefix("actions/")
        given = {name: self.expand(value) for name, value in step["with"].items()}
        self.used.append(action)
        if github.is_storage_down:
            return False
        path = self.workspace / given["path"]
        # A run sees the caches of its own branch and of the default one, if they were saved from the same path.
        caches = [
            one for one in github.caches if one["path"] == given["path"] and one["branch"] in (self.branch, "main")
        ]
        match action:
            case "cache/save":
                assert not any((one["key"], one["branch"]) == (given["key"], self.branch) for one in caches)
                github.caches.append(given | {"branch": self.branch, "copy": github.store(path)})
            case "cache/restore":
                prefixes = (given["key"], *given.get("restore-keys", "").split())
                if found := [one for one in caches if one["key"].startswith(prefixes)]:
                    shutil.copytree(found[-1]["copy"], path, dirs_exist_ok=True)
                    self.set_output(step, "cache-matched-key", found[-1]["key"])
                    self.set_output(step, "cache-hit", json.dumps(found[-1]["key"] == given["key"]))
            case "upload-artifact":
                github.add_artifact(given["name"], path, int(self.environment["GITHUB_RUN_ID"]), self.branch)
            case "download-artifact":
                wanted = (given["name"], int(given["run-id"]))
                (found,) = [one for one in github.artifacts if (one["name"], one["workflow_run"]["id"]) == wanted]
                shutil.copytree(found["copy"], path, dirs_exist_ok=True)
        return True
