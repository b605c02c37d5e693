// Getting the sitetape of the action's own version: its release if it has one, or else a build of its source.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { filesIn, setOutput, variable } from "./runner.mjs";

/** @type {Record<string, string>} */
const TARGETS = {
  "darwin-arm64": "aarch64-apple-darwin",
  "darwin-x64": "x86_64-apple-darwin",
  "linux-arm64": "aarch64-unknown-linux-gnu",
  "linux-x64": "x86_64-unknown-linux-gnu",
  "win32-x64": "x86_64-pc-windows-msvc",
};
const PLATFORM = `${process.platform}-${process.arch}`;

/** @returns {string} */
function folder() {
  return join(variable("RUNNER_TEMP"), "sitetape-program");
}

/** @returns {string} */
export function installedBinary() {
  return join(folder(), "bin", "sitetape");
}

/**
 * Stands for a version, since a branch's name stays the same while its source changes, and a commit's says nothing.
 * @param {string} root
 * @returns {string}
 */
export function sourceHash(root) {
  const within = (/** @type {string} */ name) => filesIn(join(root, name)).map((path) => `${name}/${path}`);
  const hash = createHash("sha256");
  for (const path of ["Cargo.toml", "Cargo.lock", ...within("src"), ...within("templates")]) {
    hash.update(`${path}\0`).update(readFileSync(join(root, path)));
  }
  return hash.digest("hex");
}

/** @returns {void} */
export function version() {
  setOutput("folder", folder());
  setOutput("key", `sitetape-${process.env.ImageOS ?? ""}-${PLATFORM}-${sourceHash(variable("GITHUB_ACTION_PATH"))}`);
}

/**
 * A release is used if it was built from this very source, whether a tag, a branch or a commit led here.
 * @returns {Promise<void>}
 */
export async function install() {
  const root = variable("GITHUB_ACTION_PATH");
  const tag = `v${readFileSync(join(root, "Cargo.toml"), "utf8").match(/^version = "(.+)"/m)?.[1]}`;
  const name = `sitetape-${tag}-${TARGETS[PLATFORM]}.tar.gz`;
  const repository = process.env.ACTION_REPOSITORY;
  const release = `${variable("GITHUB_SERVER_URL")}/${repository}/releases/download/${tag}`;
  const isReleased = repository && String(await download(`${release}/SOURCE_HASH`)).trim() === sourceHash(root);
  const archive = isReleased ? await download(`${release}/${name}`) : undefined;
  if (!archive) return build();

  const sums = String(await download(`${release}/SHA256SUMS`)).split("\n");
  if (!sums.includes(`${createHash("sha256").update(archive).digest("hex")}  ${name}`)) {
    throw new Error(`${name} doesn't match the release's SHA256SUMS; run the job again`);
  }
  mkdirSync(folder(), { recursive: true });
  execFileSync("tar", ["-xzf", "-", "--strip-components=1"], { cwd: folder(), input: archive });
}

/**
 * @param {string} url
 * @returns {Promise<Buffer | undefined>} nothing if there is no such file
 */
async function download(url) {
  const response = await fetch(url);
  if (response.status === 404) return undefined;
  if (!response.ok) throw new Error(`${url} answered ${response.status}; run the job again`);
  return Buffer.from(await response.arrayBuffer());
}

/** @returns {void} */
function build() {
  console.log("This version has no release, so it is built from its source. Later runs find it in the cache.");
  try {
    const args = ["install", "--locked", "--force", "--no-track", "--path", ".", "--root", folder()];
    execFileSync("cargo", args, { cwd: variable("GITHUB_ACTION_PATH"), stdio: "inherit" });
  } catch {
    throw new Error(
      "sitetape couldn't be built; install a current Rust in an earlier step, or give the input `binary`",
    );
  }
}
