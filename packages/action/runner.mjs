// Talking to the runner of GitHub Actions.

import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";

/**
 * @param {string} name a variable that the runner always sets
 * @returns {string}
 */
export function variable(name) {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set; this script runs as a step of the sitetape action`);
  return value;
}

/**
 * @param {string} name
 * @returns {string} empty if it was left out
 */
export function input(name) {
  return (process.env[`INPUT_${name}`] ?? "").trim();
}

/**
 * @param {string} name
 * @param {string} value
 * @returns {void}
 */
export function setOutput(name, value) {
  const delimiter = randomUUID();
  appendFileSync(variable("GITHUB_OUTPUT"), `${name}<<${delimiter}\n${value}\n${delimiter}\n`);
}

/**
 * @param {"error" | "warning" | "notice"} level
 * @param {string} message
 * @returns {void}
 */
export function annotate(level, message) {
  console.log(`::${level} title=sitetape::${message.replace(/[%\r\n]/g, encodeURIComponent)}`);
}

/**
 * Cuts Markdown to a size that GitHub takes.
 * @param {string} markdown
 * @param {number} limit in bytes
 * @returns {string}
 */
export function fitted(markdown, limit) {
  const notice = "\n\nThe rest is too long to show here. The job's log has all of it.\n";
  const bytes = Buffer.from(markdown);
  if (bytes.length <= limit) return markdown;
  // Whole lines only, since a site's text is inert only inside its code span.
  const kept = bytes.subarray(0, bytes.lastIndexOf("\n", limit - 2 * notice.length)).toString();
  const isInFence = (kept.match(/^```/gm) ?? []).length % 2 === 1;
  return `${kept}${isInFence ? "\n```" : ""}${notice}`;
}
