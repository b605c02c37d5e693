// The checkout's git.

import { spawnSync } from "node:child_process";
import { input, variable, workingDirectory } from "./runner.mjs";

/**
 * @param {string[]} args
 * @returns {string | undefined} its output, or nothing if it failed
 */
export function git(...args) {
  const ended = spawnSync("git", [...trustWorkspace(), ...args], { cwd: workingDirectory(), encoding: "utf8" });
  return ended.status === 0 ? ended.stdout.trim() : undefined;
}

/**
 * Fetches from `origin`. It brings the token, since the checkout may have been told not to keep its own.
 * @param {string[]} options
 * @param {string[]} refspecs
 * @returns {boolean} whether that worked
 */
export function fetchFromOrigin(options, refspecs) {
  const header = `http.${variable("GITHUB_SERVER_URL")}/.extraheader`;
  const credentials = input("TOKEN") && {
    // The empty value drops the checkout's header, as GitHub refuses two.
    GIT_CONFIG_COUNT: "2",
    GIT_CONFIG_KEY_0: header,
    GIT_CONFIG_VALUE_0: "",
    GIT_CONFIG_KEY_1: header,
    GIT_CONFIG_VALUE_1: `Authorization: Basic ${btoa(`x-access-token:${input("TOKEN")}`)}`,
  };
  const command = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", ...options, "--", "origin", ...refspecs];
  const env = { ...process.env, ...credentials, GIT_TERMINAL_PROMPT: "0" };
  const ended = spawnSync("git", [...trustWorkspace(), ...command], { cwd: workingDirectory(), env, stdio: "inherit" });
  return ended.status === 0;
}

/** @returns {string[]} in a container job another user owns the workspace, and git would refuse to read it */
function trustWorkspace() {
  return ["-c", `safe.directory=${variable("GITHUB_WORKSPACE")}`];
}
