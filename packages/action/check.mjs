// Running `sitetape check`, with its annotations and its job summary.

import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { installedBinary } from "./install.mjs";
import { annotate, fitted, input, setOutput, variable } from "./runner.mjs";

const SUMMARY_LIMIT = 1024 * 1024;

/** By exit status. Any other is undecided too. */
const RESULTS = [
  { result: "passed", heading: "passed" },
  { result: "failed", heading: "failed" },
  { result: "undecided", heading: "couldn't finish, or couldn't tell. The job's log says why" },
];

/** @returns {void} */
export function check() {
  const name = runName();
  const folder = mkdtempSync(join(variable("RUNNER_TEMP"), "sitetape-"));
  const [cassette, markdown, text, summary] = ["new.cassette", "report.md", "report.txt", "summary.md"].map((file) =>
    join(folder, file),
  );
  const outputs = ["--format=github", `--output=${cassette}`, `--report=markdown=${markdown}`, `--report=text=${text}`];
  const cwd = input("WORKING_DIRECTORY") || ".";
  const ended = spawnSync(binary(), ["check", ...outputs, ...inputArguments()], { cwd, stdio: "inherit" });
  if (ended.error) annotate("error", `cannot run sitetape in ${cwd}: ${ended.error.message}`);

  const status = Math.min(ended.status ?? 2, 2);
  const { result, heading } = RESULTS[status];
  if (status === 2) annotate("error", `sitetape ${heading}.`);
  // The errors stay in the log, where the runner masks secrets. In a comment it doesn't.
  writeFileSync(summary, `# ${name} ${heading}\n\n${contents(markdown)}`);
  appendFileSync(variable("GITHUB_STEP_SUMMARY"), fitted(contents(summary), SUMMARY_LIMIT));
  console.log(contents(text).replace(/^/gm, "| "));

  setOutput("name", name);
  setOutput("result", result);
  setOutput("summary", summary);
  if (existsSync(cassette)) setOutput("cassette", cassette);
  process.exitCode = status;
}

/** @returns {string} a path from the workspace, or a name on the PATH */
function binary() {
  const given = input("BINARY");
  if (!given) return installedBinary();
  return given === basename(given) ? given : resolve(given);
}

/** @returns {string[]} */
function inputArguments() {
  const flags = ["start", "baseline"]
    .filter((flag) => input(flag.toUpperCase()))
    .map((flag) => `--${flag}=${input(flag.toUpperCase())}`);
  const lines = input("ARGS").split("\n");
  // `--flag value` on one line is meant as `--flag=value`.
  const further = lines.map((line) => line.trim().replace(/^(--[\w-]+) +/, "$1=")).filter(Boolean);
  return [...flags, ...further, ...(input("SITE") ? ["--", input("SITE")] : [])];
}

/**
 * What tells this run from others on one pull request. A preview's URL can't, since each push has a new one.
 * @returns {string}
 */
function runName() {
  const site = /[:.]\w/.test(input("SITE")) ? "" : input("SITE");
  const words = `sitetape ${input("NAME") || `${input("WORKING_DIRECTORY")} ${site}`}`.match(/[\p{L}\p{N}]+/gu);
  return (words ?? []).join("-");
}

/**
 * @param {string} path
 * @returns {string} empty if sitetape didn't get as far as writing it
 */
function contents(path) {
  return existsSync(path) ? readFileSync(path, "utf8") : "";
}
