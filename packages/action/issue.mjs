// Keeping one issue up to date with a watched site's errors. It is written only when they change.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { isOwn, list, Refusal, request, tokenOwner } from "./api.mjs";
import { fitted, input, messageOf, POST_LIMIT, variable } from "./runner.mjs";

const ALERTS_SHOWN = 30;

/** @typedef {import("../npm/src/results.js").Alert} Alert */
/** @typedef {import("../npm/src/results.js").Alerts} Alerts */
/** @typedef {import("./api.mjs").Post & { number: number, state: string }} Issue */

/** @returns {Promise<void>} */
export async function issue() {
  if (!input("TOKEN")) return;
  try {
    await update(JSON.parse(readFileSync(input("ALERTS"), "utf8")));
  } catch (error) {
    // This fails the job, since a watch that can't speak would otherwise look like one with nothing to say.
    const advice = error instanceof Refusal ? "The token needs `issues: write`." : "The next run tries again.";
    throw new Error(`The issue is not up to date: ${messageOf(error)}. ${advice}`);
  }
}

/**
 * @param {Alerts} alerts
 * @returns {Promise<void>}
 */
async function update(alerts) {
  const open = [...alerts.new, ...alerts.still];
  const marker = `<!-- ${input("NAME")} watch -->`;
  // The issue notes what it has told, so that a run which couldn't write is made up for by the next.
  const told = `<!-- told ${digest(open)} -->`;
  const earlier = await findIssue(marker);
  const hasNews = alerts.new.length > 0 || (alerts.resolved.length > 0 && open.length > 0);
  if (earlier ? earlier.body?.includes(told) && !hasNews : open.length === 0) return;

  const repository = `${variable("GITHUB_SERVER_URL")}/${variable("GITHUB_REPOSITORY")}`;
  const run = `[The run](${repository}/actions/runs/${variable("GITHUB_RUN_ID")}) has the evidence and the fixes.`;
  const state = section("Open", open) || "Nothing is open.\n\n";
  const advice = "If a loss is meant, accept it in `sitetape.toml`, or run the workflow with `update`.";
  const body = fitted(`${marker}\n${told}\n${state}${run} ${advice}\n`, POST_LIMIT);
  if (!earlier) {
    await request("POST", "issues", { title: `${input("NAME")}: the site got worse for agents`, body });
    return;
  }
  // An edit notifies nobody, and a comment does. The edit comes last, since it marks the news as told.
  const news = section("New", alerts.new) + section("Resolved", alerts.resolved);
  await request("POST", `issues/${earlier.number}/comments`, { body: fitted(`${news || state}${run}\n`, POST_LIMIT) });
  await request("PATCH", `issues/${earlier.number}`, { body, state: open.length > 0 ? "open" : "closed" });
}

/**
 * @param {string} marker
 * @returns {Promise<Issue | undefined>}
 */
async function findIssue(marker) {
  // Asking by author spares a walk through all of a large repository's issues. An app's name is not known.
  const creator = input("IS_WORKFLOW_TOKEN") === "true" ? "github-actions[bot]" : await tokenOwner();
  for await (const found of list("issues", { state: "all", sort: "updated", ...(creator && { creator }) })) {
    if (!found.pull_request && (await isOwn(found, marker))) return found;
  }
  return undefined;
}

/**
 * Messages are left out, since their figures can change while the fault stays.
 * @param {Alert[]} alerts
 * @returns {string}
 */
function digest(alerts) {
  const names = new Set(alerts.map((alert) => `${alert.check} ${alert.page}`));
  return createHash("sha256")
    .update([...names].sort().join("\n"))
    .digest("hex");
}

/**
 * @param {string} heading
 * @param {Alert[]} alerts
 * @returns {string} empty if there are none
 */
function section(heading, alerts) {
  if (alerts.length === 0) return "";
  const lines = alerts
    .slice(0, ALERTS_SHOWN)
    .map(({ check, page, message }) => `- ${code(check)}${page ? ` on ${code(page)}` : ""}: ${code(message)}`);
  if (alerts.length > ALERTS_SHOWN) lines.push(`- and ${alerts.length - ALERTS_SHOWN} more`);
  return `### ${heading} (${alerts.length})\n\n${lines.join("\n")}\n\n`;
}

/**
 * In a code span a site's text can't mention anyone, link anywhere or add markup.
 * @param {string} text
 * @returns {string}
 */
function code(text) {
  return `\`${text.replace(/[\s\p{Cc}]+/gu, " ").replaceAll("`", "'")}\``;
}
