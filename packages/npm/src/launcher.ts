#!/usr/bin/env node
// `npx sitetape`.

import { spawn } from "node:child_process";
import { constants } from "node:os";
import { findBinary } from "./program.js";

function fail(error: unknown): never {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exit(2);
}

try {
  const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
  // Otherwise stopping this process would leave `sitetape serve` running.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
  child.on("error", fail);
  child.on("exit", (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
} catch (error) {
  fail(error);
}
