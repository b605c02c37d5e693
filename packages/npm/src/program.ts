// Finding the sitetape program, and running it.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

/** The exit status when an expectation didn't hold. */
export const UNMET = 1;
/** The exit status when too little was seen to tell, or after an error, which prints no result. */
const UNDECIDED = 2;

const FLAG_NAMES: Record<string, string> = { publicUrl: "as", headers: "header", products: "product" };
const PAIR_SEPARATORS: Record<string, string> = { headers: ": ", expect: "=" };

/** A file's path, or its `file:` URL. */
export type Path = string | { readonly href: string };

/** A command that has ended. */
export interface Ended {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** The command couldn't be done. The message names the cause and the next step. */
export class SitetapeError extends Error {
  override name = "SitetapeError";
}

/** The package's program for this platform, unless SITETAPE_BINARY names another. */
export function findBinary(): string {
  if (process.env.SITETAPE_BINARY) return process.env.SITETAPE_BINARY;
  const platform = `${process.platform}-${process.arch}`;
  const binary = join(__dirname, "../bin", platform, process.platform === "win32" ? "sitetape.exe" : "sitetape");
  if (existsSync(binary)) return binary;
  throw new SitetapeError(
    `this package has no program for ${platform}; install a release's package, or build sitetape and set SITETAPE_BINARY`,
  );
}

/** The arguments for one command. No value can be taken for a flag. */
export function commandLine(command: string, operands: Path[], options: object): string[] {
  const flags = Object.entries(options).flatMap(([name, value]) => asFlags(name, value));
  return [command, ...flags, "--", ...operands.map(asText)];
}

function asFlags(name: string, value: unknown): string[] {
  const flag = `--${FLAG_NAMES[name] ?? name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
  if (value === undefined || value === null || value === false) return [];
  if (value === true) return [flag];
  if (Array.isArray(value)) return name === "args" ? value : value.map((item) => `${flag}=${asText(item)}`);
  if (name in PAIR_SEPARATORS && typeof value === "object") {
    return Object.entries(value).map(([key, item]) => `${flag}=${key}${PAIR_SEPARATORS[name]}${item}`);
  }
  return [`${flag}=${asText(value)}`];
}

function asText(value: unknown): string {
  return typeof value === "object" && String(value).startsWith("file:") ? fileURLToPath(String(value)) : String(value);
}

/** Runs a command that needs no network. */
export function runSync(args: string[]): Ended {
  const ended = spawnSync(findBinary(), args, { encoding: "utf8", env: withoutColour(), maxBuffer: Infinity });
  if (ended.error) throw new SitetapeError(`cannot run sitetape: ${ended.error.message}`);
  return unlessFailed(args, ended);
}

/** Runs a command, and leaves this process free to serve the site that it records. */
export async function run(args: string[]): Promise<Ended> {
  const child = spawn(findBinary(), args, { env: withoutColour(), stdio: ["ignore", "pipe", "pipe"] });
  const [[status], stdout, stderr] = await Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
  return unlessFailed(args, { status, stdout, stderr });
}

function withoutColour(): Record<string, string | undefined> {
  return { ...process.env, NO_COLOR: "1" };
}

/** An unmet expectation is a result, as is undecided JSON. Any other failure is an error. */
function unlessFailed(args: string[], ended: Ended): Ended {
  const isUndecided = ended.status === UNDECIDED && args.includes("--format=json") && ended.stdout !== "";
  if (ended.status === 0 || ended.status === UNMET || isUndecided) return ended;
  throw new SitetapeError((ended.stdout + ended.stderr).trim() || `sitetape ended with status ${ended.status}`);
}
