// Keeping one comment on the pull request up to date. The gate's result never depends on it.

import { readFileSync } from "node:fs";
import { annotate, fitted, input, variable } from "./runner.mjs";

const COMMENT_LIMIT = 65536;
const TIMEOUT_MS = 30_000;

/** @typedef {{ id: number, body?: string, user: { login: string, type: string } | null }} Comment */

class Refusal extends Error {}

/** @returns {Promise<void>} */
export async function comment() {
  const event = JSON.parse(readFileSync(variable("GITHUB_EVENT_PATH"), "utf8"));
  if (!event.pull_request || !input("TOKEN")) return;
  const issues = `${variable("GITHUB_API_URL")}/repos/${variable("GITHUB_REPOSITORY")}/issues`;
  const comments = `${issues}/${event.pull_request.number}/comments`;
  const marker = `<!-- ${input("NAME")} -->`;
  const body = fitted(`${marker}\n${readFileSync(input("SUMMARY"), "utf8")}`, COMMENT_LIMIT);
  try {
    const earlier = await findOwn(comments, marker);
    if (earlier) await request("PATCH", `${issues}/comments/${earlier.id}`, { body });
    else await request("POST", comments, { body });
  } catch (error) {
    if (error instanceof Refusal) {
      const why = "A fork's token never can, and any other needs `pull-requests: write`.";
      annotate("notice", `The token can't write comments, so the result is in the job summary alone. ${why}`);
    } else {
      annotate("warning", `The comment is not up to date: ${error instanceof Error ? error.message : error}`);
    }
  }
}

/**
 * @param {string} comments the URL of the pull request's comments
 * @param {string} marker
 * @returns {Promise<Comment | undefined>}
 */
async function findOwn(comments, marker) {
  for (let page = 1; ; page++) {
    const response = await request("GET", `${comments}?per_page=100&page=${page}`);
    for (const found of /** @type {Comment[]} */ (await response.json())) {
      if (found.body?.startsWith(marker) && (await isOwn(found))) return found;
    }
    if (!response.headers.get("link")?.includes('rel="next"')) return undefined;
  }
}

/**
 * Anyone can paste the marker. The workflow's token writes as a bot, and a personal one as its user.
 * @param {Comment} found
 * @returns {Promise<boolean>}
 */
async function isOwn(found) {
  if (found.user?.type === "Bot") return true;
  try {
    const user = /** @type {{ login: string }} */ (
      await (await request("GET", `${variable("GITHUB_API_URL")}/user`)).json()
    );
    return user.login === found.user?.login;
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}

/**
 * @param {string} method
 * @param {string} url
 * @param {object} [body]
 * @returns {Promise<Response>}
 */
async function request(method, url, body) {
  const response = await fetch(url, {
    method,
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
    headers: {
      accept: "application/vnd.github+json",
      authorization: `Bearer ${input("TOKEN")}`,
      "content-type": "application/json",
      "user-agent": "sitetape",
      "x-github-api-version": "2022-11-28",
    },
  });
  if (response.status === 403 || response.status === 404) throw new Refusal();
  if (!response.ok) throw new Error(`GitHub answered ${response.status} to ${method} ${url}`);
  return response;
}
