// The steps of action.yml: `node main.mjs STEP`.

import { check } from "./check.mjs";
import { comment } from "./comment.mjs";
import { findSpare } from "./history.mjs";
import { install, sourceHash, version } from "./install.mjs";
import { issue } from "./issue.mjs";
import { prepare } from "./prepare.mjs";
import { annotate, messageOf } from "./runner.mjs";

/** @type {Record<string, () => void | Promise<void>>} */
const steps = {
  prepare,
  version,
  install,
  "find-spare": findSpare,
  check,
  comment,
  issue,
  // For the release workflow.
  "source-hash": () => console.log(sourceHash(".")),
};

try {
  await steps[process.argv[2]]();
} catch (error) {
  annotate("error", messageOf(error));
  process.exitCode = 2;
}
