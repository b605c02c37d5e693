"""Stand-ins for GitHub: its REST routes for comments and release files, and a runner of composite actions."""

import json
import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import yaml

ROOT = Path(__file__).parents[2]
ISSUES = "/repos/acme/web/issues"
BOT = {"login": "github-actions[bot]", "type": "Bot"}
WRITER, READER = "writing-token", "reading-token"


class GitHub(ThreadingHTTPServer):
    """Pull request 7 of acme/web."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Routes)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.comments = []
        self.files = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def add_comment(self, body, user):
        self.comments.append({"id": 1000 + len(self.comments), "body": body, "user": user})
        return self.comments[-1]


class Routes(BaseHTTPRequestHandler):
    def answer(self, status, body, headers=()):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in [("Content-Length", len(data)), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        url = urlsplit(self.path)
        if url.path in self.server.files:
            return self.answer(200, self.server.files[url.path])
        if url.path == "/user":
            return self.answer(403, {"message": "Resource not accessible by integration"})
        if url.path != f"{ISSUES}/7/comments":
            return self.answer(404, {"message": "Not Found"})
        query = {name: int(values[0]) for name, values in parse_qs(url.query).items()}
        page, size = query.get("page", 1), min(query.get("per_page", 30), 100)
        link = f'<{self.server.url}{url.path}?per_page={size}&page={page + 1}>; rel="next"'
        has_more = len(self.server.comments) > page * size
        self.answer(200, self.server.comments[(page - 1) * size : page * size], [("Link", link)] if has_more else [])

    def write_comment(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        if self.headers["Authorization"] != f"Bearer {WRITER}":
            return self.answer(403, {"message": "Resource not accessible by integration"})
        if len(body) > 65536:
            return self.answer(422, {"message": "Body is too long (maximum is 65536 characters)"})
        if (self.command, self.path) == ("POST", f"{ISSUES}/7/comments"):
            return self.answer(201, self.server.add_comment(body, BOT))
        for comment in self.server.comments:
            if (self.command, self.path) == ("PATCH", f"{ISSUES}/comments/{comment['id']}"):
                comment["body"] = body
                return self.answer(200, comment)
        self.answer(404, {"message": "Not Found"})

    do_POST = do_PATCH = write_comment

    def log_message(self, *_):
        pass


class Job:
    """One run of action.yml. Its `run` steps really run, and what it hands to other actions is noted."""

    def __init__(self, github, workspace, temp, token=WRITER, ref="main", **inputs):
        action = yaml.safe_load((ROOT / "action.yml").read_text())
        self.context = {"github.token": token, "github.action_repository": "acme/sitetape", "github.action_ref": ref}
        for name, declared in action["inputs"].items():
            self.context[f"inputs.{name}"] = inputs.pop(name, self.expand(declared.get("default", "")))
        assert not inputs
        (temp / "event.json").write_text(json.dumps({"pull_request": {"number": 7}}))
        (temp / "summary").write_text("")
        self.environment = os.environ | {
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_API_URL": github.url,
            "GITHUB_SERVER_URL": github.url,
            "GITHUB_REPOSITORY": "acme/web",
            "GITHUB_EVENT_PATH": str(temp / "event.json"),
            "GITHUB_STEP_SUMMARY": str(temp / "summary"),
            "GITHUB_OUTPUT": str(temp / "output"),
            "RUNNER_TEMP": str(temp),
        }
        self.failed, self.log, self.used = False, "", {}
        for step in action["runs"]["steps"]:
            if self.holds(step.get("if", "True")):
                self.take(step, workspace, temp / "output")
        self.summary = (temp / "summary").read_text()
        self.outputs = {name: self.expand(output["value"]) for name, output in action["outputs"].items()}

    def expand(self, text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: self.context.get(found[1], ""), text)

    def holds(self, condition):
        if self.failed and "!cancelled()" not in condition:
            return False
        condition = condition.strip("${} ").replace("!cancelled()", "True").replace("&&", "and")
        return eval(re.sub(r"(inputs|steps)\.\S+", lambda found: repr(self.context.get(found[0], "")), condition))

    def take(self, step, workspace, output):
        if "uses" in step:
            self.used[step["uses"].split("@")[0]] = {key: self.expand(str(item)) for key, item in step["with"].items()}
            return
        assert "${{" not in step["run"], "an expression would reach the shell as code"
        output.write_text("")
        environment = self.environment | {name: self.expand(value) for name, value in step.get("env", {}).items()}
        command = ["bash", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(command, cwd=workspace, env=environment, capture_output=True, text=True, timeout=300)
        self.failed |= done.returncode != 0
        self.log += done.stdout + done.stderr
        for name, _, value in re.findall(r"(\S+)<<(\S+)\n(.*?)\n\2\n", output.read_text(), re.DOTALL):
            self.context[f"steps.{step['id']}.outputs.{name}"] = value
