// Keeping the recordings of `check --history` from one run to the next.
// The cache has them, and an artifact is the spare, since GitHub evicts caches when it likes.

import { readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { request } from "./api.mjs";
import {
  annotate,
  filesIn,
  fromWorkspace,
  input,
  messageOf,
  runName,
  setOutput,
  variable,
  workingDirectory,
} from "./runner.mjs";

const RECORDINGS_KEPT = 14;

/**
 * @typedef {object} Artifact
 * @property {boolean} expired
 * @property {string} created_at
 * @property {{ id: number, head_branch: string, repository_id: number, head_repository_id: number }} workflow_run
 */

/** @returns {string} */
export function historyFolder() {
  return resolve(workingDirectory(), input("HISTORY"));
}

/** @returns {string} */
function artifactName() {
  return `${runName()}.history`;
}

/** @returns {void} */
export function prepareHistory() {
  setOutput("history-folder", fromWorkspace(historyFolder()));
  setOutput("history-name", artifactName());
  // A cache can't be replaced, so each run saves its own, and the next restores the newest.
  setOutput("history-key", `${artifactName()}.${variable("GITHUB_RUN_ID")}.${variable("GITHUB_RUN_ATTEMPT")}`);
}

/**
 * Names the run that has the newest spare, if the cache gave nothing.
 * @returns {Promise<void>}
 */
export async function findSpare() {
  if (filesIn(historyFolder()).length > 0 || isFirstRun()) return;
  try {
    const query = new URLSearchParams({ name: artifactName(), per_page: "100" });
    /** @type {Artifact[]} */
    const artifacts = (await request("GET", `actions/artifacts?${query}`)).artifacts;
    // A pull request can upload an artifact of any name, and a fork's branch can have any name too.
    const isOurs = (/** @type {Artifact} */ { workflow_run: run }) =>
      run.head_repository_id === run.repository_id && run.head_branch === variable("GITHUB_REF_NAME");
    const usable = artifacts.filter((artifact) => !artifact.expired && isOurs(artifact));
    const [newest] = usable.sort((a, b) => b.created_at.localeCompare(a.created_at));
    if (newest) setOutput("run", String(newest.workflow_run.id));
  } catch (error) {
    annotate("warning", `The history's artifact wasn't found, which needs \`actions: read\`: ${messageOf(error)}`);
  }
}

/**
 * sitetape takes an empty folder's first healthy recording as green, whatever that has lost. So only the workflow's
 * first run, or a person, may start a history.
 * @returns {boolean}
 */
export function isHistoryLost() {
  if (!input("HISTORY") || input("UPDATE") === "true") return false;
  return filesIn(historyFolder()).length === 0 && !isFirstRun();
}

/**
 * Every run stores the whole folder anew, so old recordings go. The green one stays, which the site's JSON file names.
 * @returns {void}
 */
export function pruneHistory() {
  const folder = historyFolder();
  const files = filesIn(folder);
  for (const state of files.filter((file) => /^[^./]+\.json$/.test(file))) {
    const text = readFileSync(join(folder, state), "utf8");
    const isRecording = (/** @type {string} */ file) => file.replace(/\.\d[^.]*\.cassette$/, ".json") === state;
    const old = files.filter((file) => file !== state && isRecording(file)).slice(0, -RECORDINGS_KEPT);
    for (const file of old) if (!text.includes(`"${file}"`)) rmSync(join(folder, file));
  }
}

/** @returns {boolean} */
function isFirstRun() {
  return variable("GITHUB_RUN_NUMBER") === "1" && variable("GITHUB_RUN_ATTEMPT") === "1";
}
