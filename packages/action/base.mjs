// Getting ready for `check --base`, which never fetches, in a checkout that has one commit.

import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { payload } from "./event.mjs";
import { fetchFromOrigin, git } from "./git.mjs";
import { filesIn, fromWorkspace, furtherArguments, input, runName, setOutput, workingDirectory } from "./runner.mjs";

/** A pull request's merge commit needs the first. A branch that is far behind needs the last. */
const DEPTHS = ["--depth=2", "--depth=100", "--unshallow"];

/**
 * Fetches the base, and names its cache. It does nothing for a site that has a baseline instead.
 * @param {import("./event.mjs").PullRequest | undefined} pullRequest
 * @returns {void}
 */
export function prepareBase(pullRequest) {
  const config = findConfig();
  const asked = input("BASE") || flag("base");
  const isForFile = input("BASELINE") || flag("baseline") || furtherArguments().includes("--update");
  const configured = config && !isForFile ? configuredBase(config) : undefined;
  if (!asked && !configured) return;

  const event = payload();
  // A pull request answers for its own changes, whichever branch it goes to.
  let base =
    asked || event.merge_group?.base_sha || (pullRequest ? `origin/${pullRequest.base.ref}` : configured) || "";
  let commit = fetchMergeBase(base);
  const isHead = commit === git("rev-parse", "HEAD");
  if (isHead && pullRequest && !asked && !input("SITE")) {
    throw new Error(
      "The checkout is the base, so it would be compared with itself; run on pull_request, or give a preview as `site`",
    );
  }
  // So would a push to the base. A new branch's `before` is all zeros.
  if (isHead && !pullRequest && event.before && /[^0]/.test(event.before)) {
    base = event.before;
    commit = fetchMergeBase(base);
  }
  if (base !== configured && base !== flag("base")) setOutput("base", base);
  setOutput("base-folder", fromWorkspace(join(config ? dirname(config) : workingDirectory(), ".sitetape", "base")));
  setOutput("base-key", `${runName()}.base.${commit}.`);
}

/**
 * A cache can't be replaced, so its key ends in what it holds. sitetape names each recording after its options.
 * @returns {void}
 */
export function nameBaseCache() {
  const files = input("BASE_FOLDER") ? filesIn(input("BASE_FOLDER")) : [];
  if (files.length === 0) return;
  setOutput("base-key", input("BASE_KEY") + createHash("sha256").update(files.join("\n")).digest("hex"));
}

/**
 * @param {string} base
 * @returns {string} the commit that HEAD has in common with it
 */
function fetchMergeBase(base) {
  const head = git("rev-parse", "HEAD");
  if (!head) throw new Error("`base` needs a git checkout; run actions/checkout first, on a runner that has git");
  const find = () => git("merge-base", "--end-of-options", head, base);
  for (const depth of DEPTHS) {
    if (find()) break;
    const isShallow = git("rev-parse", "--is-shallow-repository") === "true";
    if (!fetchFromOrigin(isShallow ? [depth] : [], [...refspecs(base), head]) || !isShallow) break;
  }
  const found = find();
  if (found) return found;
  throw new Error(
    `HEAD has no commit in common with ${base}; check that name, or give actions/checkout \`fetch-depth: 0\``,
  );
}

/**
 * @param {string} base a branch, a tag or a commit, perhaps with a suffix such as `~1`
 * @returns {string[]}
 */
function refspecs(base) {
  const name = base.replace(/[~^].*/, "");
  const branch = name.match(/^(?:refs\/remotes\/)?origin\/(.+)/)?.[1];
  if (branch) return [`+refs/heads/${branch}:refs/remotes/origin/${branch}`];
  if (name === "HEAD") return [];
  // For a short name, git looks right under refs/ before it looks at tags and branches.
  return /^[0-9a-f]{40,}$/.test(name) ? [name] : [`+${name}:refs/${name.replace(/^refs\//, "")}`];
}

/** @returns {string | undefined} the sitetape.toml that the check will read */
function findConfig() {
  if (flag("config")) return resolve(workingDirectory(), flag("config"));
  for (let folder = resolve(workingDirectory()); ; folder = dirname(folder)) {
    if (existsSync(join(folder, "sitetape.toml"))) return join(folder, "sitetape.toml");
    if (existsSync(join(folder, ".git")) || folder === dirname(folder)) return undefined;
  }
}

/**
 * Node has no TOML parser. If this misses the key, sitetape itself says what to fetch.
 * @param {string} config
 * @returns {string | undefined}
 */
function configuredBase(config) {
  return readFileSync(config, "utf8").match(/^(?:[^#\n]*[.{,])?[ \t]*base[ \t]*=[ \t]*["']([^"'\n]+)/m)?.[1];
}

/**
 * @param {string} name
 * @returns {string} its value in the input `args`, or empty
 */
function flag(name) {
  const given = furtherArguments().find((argument) => argument.startsWith(`--${name}=`));
  return given?.slice(`--${name}=`.length) ?? "";
}
