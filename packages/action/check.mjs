// Running `sitetape check`, with its annotations and its job summary.

import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { nameBaseCache } from "./base.mjs";
import { historyFolder, isHistoryLost, pruneHistory } from "./history.mjs";
import { installedBinary } from "./install.mjs";
import {
  annotate,
  filesIn,
  fitted,
  furtherArguments,
  input,
  runName,
  setOutput,
  variable,
  workingDirectory,
} from "./runner.mjs";

const SUMMARY_LIMIT = 1024 * 1024;
const UNDECIDED = 2;

/** By exit status. Any other is undecided too. */
const RESULTS = [
  { result: "passed", heading: "passed" },
  { result: "failed", heading: "failed" },
  { result: "undecided", heading: "couldn't finish, or couldn't tell. The job's log says why" },
];

const HISTORY_IS_LOST =
  "There is no earlier recording to compare with. Look at the site, and then run the workflow with the input update.";

/** @returns {void} */
export function check() {
  const folder = mkdtempSync(join(variable("RUNNER_TEMP"), "sitetape-"));
  const cassette = join(folder, "new.cassette");
  const report = (/** @type {string} */ format) => join(folder, `report.${format}`);
  const reports = ["markdown", "text", "json"].map((format) => `--report=${format}=${report(format)}`);
  // Without its history, the run still shows an outage. Its recording goes where no later run will take it as green.
  const isLost = isHistoryLost();
  const history = input("HISTORY") ? [`--history=${isLost ? join(folder, "history") : historyFolder()}`] : [];
  let status = run(["check", "--format=github", `--output=${cassette}`, ...reports, ...history, ...inputArguments()]);
  if (isLost && status === 0) status = UNDECIDED;

  const { result, heading } = RESULTS[status];
  if (isLost) annotate("error", HISTORY_IS_LOST);
  else if (status === UNDECIDED) annotate("error", `sitetape ${heading}.`);
  // The errors stay in the log, where the runner masks secrets. In a comment it doesn't.
  const summary = `# ${runName()} ${heading}\n\n${isLost ? `${HISTORY_IS_LOST}\n\n` : ""}${contents(report("markdown"))}`;
  writeFileSync(join(folder, "summary.md"), summary);
  appendFileSync(variable("GITHUB_STEP_SUMMARY"), fitted(summary, SUMMARY_LIMIT));
  console.log(contents(report("text")).replace(/^/gm, "| "));

  setOutput("result", result);
  setOutput("summary", join(folder, "summary.md"));
  if (existsSync(cassette)) setOutput("cassette", cassette);
  if (existsSync(report("json"))) setOutput("report", report("json"));
  nameBaseCache();
  if (input("HISTORY")) {
    writeFileSync(join(folder, "alerts.json"), JSON.stringify(alertsOf(contents(report("json")), status, isLost)));
    setOutput("alerts", join(folder, "alerts.json"));
    pruneHistory();
    setOutput("has-history", String(filesIn(historyFolder()).length > 0));
  }
  process.exitCode = status;
}

/**
 * A run that didn't pass always has an open alert, so it can never close the issue.
 * @param {string} report the assessment as JSON, or empty
 * @param {number} status
 * @param {boolean} isLost
 * @returns {import("./issue.mjs").Alerts}
 */
function alertsOf(report, status, isLost) {
  const alerts = (report && JSON.parse(report).alerts) || { new: [], still: [], resolved: [] };
  const open = [...alerts.new, ...alerts.still];
  // With no run before to set them against, only the issue knows which of them are new.
  if (isLost)
    return { new: [], still: [{ check: "history", page: null, message: HISTORY_IS_LOST }, ...open], resolved: [] };
  if (status === 0 || open.length > 0) return alerts;
  const message = `The check ${RESULTS[status].heading}. Earlier errors may remain.`;
  return { new: [], still: [{ check: "sitetape", page: null, message }], resolved: [] };
}

/**
 * @param {string[]} args
 * @returns {number} an index of RESULTS
 */
function run(args) {
  const [program, ...before] = command();
  const ended = spawnSync(program, [...before, ...args], { cwd: workingDirectory(), stdio: "inherit" });
  if (ended.error) annotate("error", `cannot run sitetape in ${workingDirectory()}: ${ended.error.message}`);
  return Math.min(ended.status ?? UNDECIDED, UNDECIDED);
}

/** @returns {string[]} how to start sitetape; `binary` is a path from the workspace, or a name on the PATH */
function command() {
  const given = input("BINARY");
  if (!given) return [installedBinary()];
  if (given === basename(given)) return [given];
  // What npm puts in node_modules/.bin is, on Windows, a script that only a shell can start.
  const launcher = resolve(given, "../../sitetape/dist/launcher.js");
  return basename(dirname(given)) === ".bin" && existsSync(launcher) ? [process.execPath, launcher] : [resolve(given)];
}

/** @returns {string[]} */
function inputArguments() {
  const flags = ["start", "setup", "base", "baseline"]
    .filter((flag) => input(flag.toUpperCase()))
    .map((flag) => `--${flag}=${input(flag.toUpperCase())}`);
  if (input("UPDATE") === "true") flags.push("--update");
  if (input("MAY_START") !== "true") flags.push("--no-start");
  // The input `base` here is the one that was settled on, which may stand in for that of `args`.
  const further = furtherArguments().filter((argument) => !(input("BASE") && argument.startsWith("--base=")));
  const own = flags.filter((flag) => !further.includes(flag));
  return [...own, ...further, ...(input("SITE") ? ["--", input("SITE")] : [])];
}

/**
 * @param {string} path
 * @returns {string} empty if sitetape didn't get as far as writing it
 */
function contents(path) {
  return existsSync(path) ? readFileSync(path, "utf8") : "";
}
