// Talking to the runner of GitHub Actions.

import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, readdirSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";

/** The most that a comment or an issue can hold. */
export const POST_LIMIT = 65536;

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

/** @returns {string} */
export function workingDirectory() {
  return input("WORKING_DIRECTORY") || ".";
}

/** @returns {string[]} the input `args`, where `--flag value` on one line is meant as `--flag=value` */
export function furtherArguments() {
  const lines = input("ARGS").split("\n");
  return lines.map((line) => line.trim().replace(/^(--[\w-]+) +/, "$1=")).filter(Boolean);
}

/**
 * What tells this run's comment, issue, caches and artifacts from another's. A preview's URL can't, since each push
 * has a new one. A watched site's does.
 * @returns {string} letters and digits, with hyphens between words
 */
export function runName() {
  const site =
    /[:.]\w/.test(input("SITE")) && !input("HISTORY") ? "" : input("SITE").replace(/^https?:\/\/(.*@)?|[?#].*/g, "");
  const words = `sitetape ${input("NAME") || `${input("WORKING_DIRECTORY")} ${site}`}`.match(/[\p{L}\p{N}]+/gu);
  return (words ?? []).join("-");
}

/**
 * A cache is found only under the path that saved it, and runners differ in where the workspace is.
 * @param {string} path
 * @returns {string}
 */
export function fromWorkspace(path) {
  return relative(variable("GITHUB_WORKSPACE"), path).replaceAll(sep, "/");
}

/**
 * @param {string} folder which need not exist
 * @returns {string[]} the paths from it, alike on every platform
 */
export function filesIn(folder) {
  if (!existsSync(folder)) return [];
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return paths
    .filter((path) => statSync(join(folder, path)).isFile())
    .map((path) => path.replaceAll(sep, "/"))
    .sort();
}

/**
 * @param {unknown} error
 * @returns {string}
 */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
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
