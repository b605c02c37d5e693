// Packs the npm package: `node pack.mjs FOLDER [PLATFORM=]BINARY...`, where a platform is such as darwin-arm64.
//
// One package holds every platform's binary. With a package for each, as is usual, npm would ask the registry for
// those that weren't given as files, and a lock file would be good only for the platform that made it.

import { execFileSync, execSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const here = fileURLToPath(new URL(".", import.meta.url));
const root = join(here, "../..");
const [destination, ...binaries] = process.argv.slice(2);
if (binaries.length === 0) {
  console.error("usage: node pack.mjs FOLDER [PLATFORM=]BINARY...");
  process.exit(2);
}

const folder = mkdtempSync(join(tmpdir(), "sitetape-"));
try {
  const manifest = JSON.parse(readFileSync(join(here, "package.json"), "utf8"));
  manifest.version = readFileSync(join(root, "Cargo.toml"), "utf8").match(/^version = "(.+)"/m)?.[1];
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  for (const name of ["README.md", "LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(join(root, name), join(folder, name));

  const tsc = join(here, "../node_modules/typescript/bin/tsc");
  execFileSync(process.execPath, [tsc, "--project", here, "--outDir", join(folder, "dist")], { stdio: "inherit" });

  for (const binary of binaries) {
    const [, platform = `${process.platform}-${process.arch}`, path] = binary.match(/^(?:(\w+-\w+)=)?(.*)/) ?? [];
    const copy = join(folder, "bin", platform, platform.startsWith("win32") ? "sitetape.exe" : "sitetape");
    mkdirSync(join(folder, "bin", platform), { recursive: true });
    copyFileSync(path, copy);
    chmodSync(copy, 0o755);
  }

  // Through a shell, since on Windows npm is a batch file.
  const file = execSync("npm pack --silent", { cwd: folder, encoding: "utf8" }).trim();
  mkdirSync(destination, { recursive: true });
  copyFileSync(join(folder, file), join(destination, file));
  console.log(join(destination, file));
} finally {
  rmSync(folder, { recursive: true });
}
