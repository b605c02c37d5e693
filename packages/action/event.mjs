// What set the run off: which pull request it is about, and whether its code may be trusted.

import { readFileSync } from "node:fs";
import { list, request } from "./api.mjs";
import { git } from "./git.mjs";
import { annotate, input, messageOf, variable } from "./runner.mjs";

/** A fork's pull request can set these off, yet they run with secrets and a token that can write. */
const PRIVILEGED = ["pull_request_target", "workflow_run", "deployment_status", "deployment", "issue_comment"];

/**
 * @typedef {object} PullRequest
 * @property {number} number
 * @property {{ sha: string, repo: { id: number } | null }} head
 * @property {{ ref: string, sha: string }} base
 */

/**
 * @typedef {object} Payload
 * @property {{ id: number, default_branch: string }} repository
 * @property {PullRequest} [pull_request]
 * @property {{ head_sha: string, head_repository: { id: number } | null }} [workflow_run]
 * @property {{ sha: string }} [deployment]
 * @property {{ number: number, pull_request?: object }} [issue]
 * @property {{ base_sha: string }} [merge_group]
 * @property {string} [before] for a push, where the branch stood
 */

/** @returns {Payload} */
export function payload() {
  return JSON.parse(readFileSync(variable("GITHUB_EVENT_PATH"), "utf8"));
}

/** @returns {Promise<PullRequest | undefined>} */
export async function findPullRequest() {
  const event = payload();
  if (event.pull_request) return event.pull_request;
  // A deployment names no pull request, and a workflow's run names none of a fork's.
  const commit = event.deployment?.sha ?? event.workflow_run?.head_sha;
  try {
    if (event.issue?.pull_request) return await request("GET", `pulls/${event.issue.number}`);
    if (!commit) return undefined;
    for await (const open of list("pulls", { state: "open", sort: "updated", direction: "desc" })) {
      if (open.head.sha === commit) return open;
    }
    annotate("notice", `No open pull request ends at ${commit}, so the result is in the job summary alone.`);
  } catch (error) {
    annotate("warning", `The pull request wasn't found, so there is no comment: ${messageOf(error)}`);
  }
  return undefined;
}

/**
 * Keeps a fork's code from a privileged run. Its sitetape.toml counts as code, since that names commands, and
 * variables to send as headers.
 * @param {PullRequest | undefined} pullRequest
 * @returns {Promise<boolean>} whether the site's start command may run
 */
export async function guardAgainstForks(pullRequest) {
  const name = variable("GITHUB_EVENT_NAME");
  if (!PRIVILEGED.includes(name)) return true;
  const event = payload();
  const headRepository = pullRequest ? pullRequest.head.repo : event.workflow_run?.head_repository;
  if (headRepository?.id === event.repository.id) return true;

  const advice = `On ${name} the job has secrets and can write. Build a fork's code on pull_request.`;
  const checkedOut = git("rev-parse", "HEAD");
  if (checkedOut && !(await isOwnCommit(checkedOut, event))) {
    throw new Error(`The checkout may be a fork's. ${advice} To check a preview, check out the default branch.`);
  }
  if (checkedOut && checkedOut === event.deployment?.sha) return true;
  if (headRepository === undefined && event.issue && !event.issue.pull_request) return true;
  // The checkout is ours, but an earlier step may have laid the fork's files over it.
  if (input("START")) throw new Error(`\`start\` doesn't run for a fork. ${advice}`);
  return false;
}

/**
 * GitHub serves a fork's commits from the repository too, so being there proves nothing. Being on a branch does.
 * @param {string} commit
 * @param {Payload} event
 * @returns {Promise<boolean>}
 */
async function isOwnCommit(commit, event) {
  // Only for a deployment is the run's own commit not one of a branch.
  if (commit === variable("GITHUB_SHA") && !event.deployment) return true;
  if (commit === event.pull_request?.base.sha) return true;
  if ((await request("GET", `commits/${commit}/branches-where-head`)).length > 0) return true;
  const branch = encodeURIComponent(event.repository.default_branch);
  return (await request("GET", `compare/${branch}...${commit}?per_page=1`)).ahead_by === 0;
}
