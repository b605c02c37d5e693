// Packs the npm packages: `node pack.mjs BINARY FOLDER`.
// It writes the launcher's package, and this platform's package with that binary in it.

import { execFileSync, execSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** Those that the release workflow builds. */
const PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64"];

const here = fileURLToPath(new URL(".", import.meta.url));
const [binary, destination] = process.argv.slice(2);
if (!binary || !destination) {
  console.error("usage: node pack.mjs BINARY FOLDER");
  process.exit(2);
}

/**
 * @param {object} manifest
 * @param {(folder: string) => void} fill puts the package's own files in
 * @returns {void}
 */
function pack(manifest, fill) {
  const folder = mkdtempSync(join(tmpdir(), "sitetape-"));
  try {
    writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    for (const name of ["README.md", "LICENSE-APACHE", "LICENSE-MIT"]) {
      copyFileSync(join(here, "../..", name), join(folder, name));
    }
    fill(folder);
    // Through a shell, since on Windows npm is a batch file.
    const file = execSync("npm pack --silent", { cwd: folder, encoding: "utf8" }).trim();
    copyFileSync(join(folder, file), join(destination, file));
    console.log(join(destination, file));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const launcher = JSON.parse(readFileSync(join(here, "package.json"), "utf8"));
const version = execFileSync(resolve(binary), ["--version"], { encoding: "utf8" }).trim().split(" ")[1];
const platform = `${process.platform}-${process.arch}`;
mkdirSync(destination, { recursive: true });

const optionalDependencies = Object.fromEntries(PLATFORMS.map((name) => [`@sitetape/cli-${name}`, version]));
pack({ ...launcher, version, optionalDependencies }, (folder) => {
  const tsc = join(here, "../node_modules/typescript/bin/tsc");
  execFileSync(process.execPath, [tsc, "--project", here, "--outDir", join(folder, "dist")], { stdio: "inherit" });
});

pack(
  {
    name: `@sitetape/cli-${platform}`,
    version,
    description: `The sitetape program for ${platform}`,
    license: launcher.license,
    os: [process.platform],
    cpu: [process.arch],
    libc: process.platform === "linux" ? ["glibc"] : undefined,
    // Yarn would otherwise keep it in an archive, where it can't be run.
    preferUnplugged: true,
  },
  (folder) => {
    const copy = join(folder, process.platform === "win32" ? "sitetape.exe" : "sitetape");
    copyFileSync(binary, copy);
    chmodSync(copy, 0o755);
  },
);
