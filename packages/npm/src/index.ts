// The commands as functions. Where a cassette is asked for, a site of sitetape.toml will do.
// Those that work offline return at once. Those that use the network return a promise.

import { AssertionError } from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { commandLine, type Ended, findBinary, type Path, run, runSync, SitetapeError, UNMET } from "./program.js";
import type { Assessment, Diff, Grade, Level, Report } from "./results.js";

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
  output?: Path;
}

/** A cassette that is being replayed. */
export interface Mock {
  url: string;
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

/** Replays a cassette on a free loopback port, until it is closed or this process ends. */
export async function serve(cassette: Path, options: CommonOptions = {}): Promise<Mock> {
  const server = spawn(findBinary(), commandLine("serve", [cassette], options), { stdio: ["ignore", "pipe", "pipe"] });
  const stop = (): boolean => server.kill();
  process.on("exit", stop);
  const closed = once(server, "close").finally(() => process.off("exit", stop));
  const messages = text(server.stderr);
  const firstLine = once(createInterface({ input: server.stdout }), "line");
  const url: string | undefined = await Promise.race([firstLine.then(([line]) => line), closed.then(() => undefined)]);
  if (!url) throw new SitetapeError((await messages).trim());
  return {
    url,
    async close(): Promise<void> {
      stop();
      await closed;
    },
  };
}

function throwIfUnmet(ended: Ended): void {
  if (ended.status === UNMET) throw new AssertionError({ message: `the site assertion failed\n\n${ended.stdout}` });
}
