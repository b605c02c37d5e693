// GitHub's REST API.

import { setTimeout as sleep } from "node:timers/promises";
import { input, variable } from "./runner.mjs";

const TIMEOUT_MS = 30_000;
const LONGEST_WAIT_S = 60;

/** @typedef {{ id: number, body?: string | null, user: { login: string, type: string } | null }} Post */

/** The token lacks a permission. */
export class Refusal extends Error {}

/**
 * @param {string} method
 * @param {string} path within this repository, such as `issues/7`
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function request(method, path, body) {
  return (await send(method, `repos/${variable("GITHUB_REPOSITORY")}/${path}`, body)).json();
}

/**
 * Every item of a list that comes in pages.
 * @param {string} path within this repository
 * @param {Record<string, string>} [query]
 * @returns {AsyncGenerator<any>}
 */
export async function* list(path, query = {}) {
  for (let page = 1; ; page++) {
    const search = new URLSearchParams({ ...query, per_page: "100", page: String(page) });
    const response = await send("GET", `repos/${variable("GITHUB_REPOSITORY")}/${path}?${search}`);
    yield* /** @type {unknown[]} */ (await response.json());
    if (!response.headers.get("link")?.includes('rel="next"')) return;
  }
}

/** @returns {Promise<string | undefined>} whose personal token this is; the workflow's and an app's are nobody's */
export async function tokenOwner() {
  try {
    return /** @type {{ login: string }} */ (await (await send("GET", "user")).json()).login;
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/**
 * Anyone can paste the marker. The workflow's token writes as a bot, and a personal one as its user.
 * @param {Post} post
 * @param {string} marker
 * @returns {Promise<boolean>}
 */
export async function isOwn(post, marker) {
  if (!post.user || !post.body?.startsWith(marker)) return false;
  return post.user.type === "Bot" || post.user.login === (await tokenOwner());
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @param {boolean} [mayWait]
 * @returns {Promise<Response>}
 */
async function send(method, path, body, mayWait = true) {
  const response = await fetch(`${variable("GITHUB_API_URL")}/${path}`, {
    method,
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
    headers: {
      accept: "application/vnd.github+json",
      ...(input("TOKEN") && { authorization: `Bearer ${input("TOKEN")}` }),
      "content-type": "application/json",
      "user-agent": "sitetape",
      "x-github-api-version": "2022-11-28",
    },
  });
  if (response.ok) return response;
  if (await isRateLimit(response)) {
    const seconds = Number(response.headers.get("retry-after") ?? Infinity);
    if (!mayWait || !(seconds <= LONGEST_WAIT_S)) throw new Error("the token has reached GitHub's rate limit");
    await sleep(seconds * 1000);
    return send(method, path, body, false);
  }
  const message = `GitHub answered ${response.status} to ${method} ${path}`;
  throw response.status === 403 || response.status === 404 ? new Refusal(message) : new Error(message);
}

/**
 * A rate limit can be a 403, as a missing permission is. For a secondary limit, only the message may tell.
 * @param {Response} response
 * @returns {Promise<boolean>}
 */
async function isRateLimit(response) {
  if (response.status !== 403) return response.status === 429;
  const { headers } = response;
  return (
    headers.get("x-ratelimit-remaining") === "0" ||
    headers.has("retry-after") ||
    /rate limit/i.test(await response.text())
  );
}
