// What must be settled before the check. This step has the token, and runs none of the site's commands.

import { prepareBase } from "./base.mjs";
import { findPullRequest, guardAgainstForks } from "./event.mjs";
import { prepareHistory } from "./history.mjs";
import { input, runName, setOutput } from "./runner.mjs";

/** @returns {Promise<void>} */
export async function prepare() {
  const pullRequest = await findPullRequest();
  setOutput("name", runName());
  if (pullRequest) setOutput("pull-request", String(pullRequest.number));
  setOutput("may-start", String(await guardAgainstForks(pullRequest)));
  if (input("HISTORY")) prepareHistory();
  else prepareBase(pullRequest);
}
