// The steps of action.yml: `node main.mjs STEP`.

import { check } from "./check.mjs";
import { comment } from "./comment.mjs";
import { install, version } from "./install.mjs";
import { annotate } from "./runner.mjs";

/** @type {Record<string, () => void | Promise<void>>} */
const steps = { version, install, check, comment };

try {
  await steps[process.argv[2]]();
} catch (error) {
  annotate("error", error instanceof Error ? error.message : String(error));
  process.exitCode = 2;
}
