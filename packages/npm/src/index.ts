// The commands as functions. Where a cassette is asked for, a site of sitetape.toml will do.
// Those that work offline return at once. Those that use the network return a promise.

import { AssertionError } from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { commandLine, type Ended, findBinary, type Path, run, runSync, SitetapeError, UNMET } from "./program.js";
import type { Assessment, Diff, Grade, Level, PageReading, PageSize, Report } from "./results.js";

export type * from "./results.js";
export { findBinary, type Path, SitetapeError };

/** What every command takes. */
export interface CommonOptions {
  /** The file to read in place of sitetape.toml. */
  config?: Path;
  /** Further flags, as on the command line. */
  args?: string[];
}

/** The flags of `sitetape assert`. */
export interface Expectations extends CommonOptions {
  minAri?: number;
  minReadiness?: number;
  minGrade?: Grade;
  minLevel?: Level;
  minCoverage?: number;
  /** A state for each check, such as `{ "llms-txt": "pass" }`. */
  expect?: Record<string, string>;
  /** No check may have regressed since this cassette. SITETAPE_UPDATE=1 writes it. */
  baseline?: Path;
  /** With "warning", a page that only scores less fails too. */
  failOn?: "regression" | "warning" | "change";
}

/** The usual flags of `sitetape record`. */
export interface RecordOptions extends CommonOptions {
  /** `--as`: the target is a preview or a build of this site. */
  publicUrl?: string;
  journey?: boolean;
  pages?: number | "all";
  products?: string[];
  headers?: Record<string, string>;
  like?: Path;
  label?: string;
}

/** The flags of `sitetape check`. */
export interface CheckOptions extends Expectations, RecordOptions {
  /** A shell command that runs the server. It is stopped afterwards. */
  start?: string;
  /** A git ref. The site may not have regressed since its merge base, which is built with `start`. */
  base?: string;
  /** A shell command that readies the base's checkout, such as `npm ci`. */
  setup?: string;
  /** A folder of recordings. This one is added, and compared with the last green one. */
  history?: Path;
  /** Makes this recording the baseline, or the history's green one. */
  update?: boolean;
  output?: Path;
}

/** The flags of `sitetape serve`. */
export interface ServeOptions extends CommonOptions {
  /** Gives no stand-in for a client or a form that wasn't recorded. */
  strict?: boolean;
  missStatus?: number;
}

/** A request that the cassette had no answer for. */
export interface Miss {
  method: string;
  /** With its query. */
  path: string;
  /** Who asked, such as `browser` or `crawler:GPTBot`. */
  client: string;
}

/** A cassette that is being replayed. */
export interface Mock {
  url: string;
  /** Every miss so far, in order. It also works once the mock is closed. */
  misses(): Miss[];
  close(): Promise<void>;
}

/** Records a URL, a built folder or a named site into `output`, and gives its scores. */
export async function record(target: Path, output: Path, options: RecordOptions = {}): Promise<Report> {
  return JSON.parse((await run(commandLine("record", [target], { ...options, output, format: "json" }))).stdout);
}

/** Scores a cassette offline. */
export function score(cassette: Path, options: CommonOptions = {}): Report {
  return JSON.parse(runSync(commandLine("score", [cassette], { ...options, format: "json" })).stdout);
}

/** Says which checks moved between two cassettes, and because of which bytes. */
export function diff(before: Path, after: Path, options: CommonOptions = {}): Diff {
  return JSON.parse(runSync(commandLine("diff", [before, after], { ...options, format: "json" })).stdout);
}

/** Says how a cassette does against each expectation, whether or not they hold. */
export function assess(cassette: Path, expectations: Expectations = {}): Assessment {
  return JSON.parse(runSync(commandLine("assert", [cassette], { ...expectations, format: "json" })).stdout);
}

/** Throws an AssertionError, with the evidence and the fix, unless every expectation holds. */
export function assertSite(cassette: Path, expectations: Expectations = {}): void {
  throwIfUnmet(runSync(commandLine("assert", [cassette], expectations)));
}

/** Records a site like its baseline, and then asserts as `assertSite` does. */
export async function check(target: Path, options: CheckOptions = {}): Promise<void> {
  throwIfUnmet(await run(commandLine("check", [target], options)));
}

/** Records a site as `check` does, and gives the result whatever it is. With `history`, that has the alerts. */
export async function checkResult(target: Path, options: CheckOptions = {}): Promise<Assessment> {
  return JSON.parse((await run(commandLine("check", [target], { ...options, format: "json" }))).stdout);
}

/** Accepts the last check's errors in sitetape.toml, or only those of these checks. */
export function accept(reason: string, checks: string[] = [], options: CommonOptions = {}): void {
  runSync(commandLine("accept", checks, { ...options, reason }));
}

/** Lists a cassette's pages, with their sizes. */
export function read(cassette: Path, path?: undefined, options?: CommonOptions): PageSize[];
/** Gives what an agent reads of one page. */
export function read(cassette: Path, path: string, options?: CommonOptions): PageReading;
export function read(cassette: Path, path?: string, options: CommonOptions = {}): PageSize[] | PageReading {
  const operands = path === undefined ? [cassette] : [cassette, path];
  return JSON.parse(runSync(commandLine("read", operands, { ...options, format: "json" })).stdout);
}

/** Replays a cassette on a free loopback port, until it is closed or this process ends. */
export async function serve(cassette: Path, options: ServeOptions = {}): Promise<Mock> {
  const binary = findBinary();
  const folder = mkdtempSync(join(tmpdir(), "sitetape-"));
  const file = join(folder, "misses.jsonl");
  const args = commandLine("serve", [cassette], { ...options, misses: file });
  const server = spawn(binary, args, { stdio: ["ignore", "pipe", "pipe"] });
  const stop = (): void => {
    server.kill();
    rmSync(folder, { recursive: true, force: true });
  };
  process.on("exit", stop);
  const closed = once(server, "close").finally(() => process.off("exit", stop));
  const messages = text(server.stderr);
  const firstLine = once(createInterface({ input: server.stdout }), "line");
  const url: string | undefined = await Promise.race([firstLine.then(([line]) => line), closed.then(() => undefined)]);
  if (!url) {
    stop();
    throw new SitetapeError((await messages).trim());
  }
  let missesAtClose: Miss[] | undefined;
  return {
    url,
    misses: (): Miss[] => missesAtClose ?? readMisses(file),
    async close(): Promise<void> {
      server.kill();
      await closed;
      missesAtClose ??= readMisses(file);
      stop();
    },
  };
}

function readMisses(file: string): Miss[] {
  // What follows the last line break is still being written.
  const lines = readFileSync(file, "utf8").split("\n").slice(0, -1);
  return lines.map((line) => JSON.parse(line));
}

function throwIfUnmet(ended: Ended): void {
  if (ended.status === UNMET) throw new AssertionError({ message: `the site assertion failed\n\n${ended.stdout}` });
}
