// Keeping one comment on the pull request up to date. The gate's result never depends on it.

import { readFileSync } from "node:fs";
import { isOwn, list, Refusal, request } from "./api.mjs";
import { annotate, fitted, input, messageOf, POST_LIMIT } from "./runner.mjs";

/** @returns {Promise<void>} */
export async function comment() {
  if (!input("TOKEN")) return;
  const comments = `issues/${input("PULL_REQUEST")}/comments`;
  const marker = `<!-- ${input("NAME")} -->`;
  const body = fitted(`${marker}\n${readFileSync(input("SUMMARY"), "utf8")}`, POST_LIMIT);
  try {
    for await (const earlier of list(comments)) {
      if (!(await isOwn(earlier, marker))) continue;
      await request("PATCH", `issues/comments/${earlier.id}`, { body });
      return;
    }
    await request("POST", comments, { body });
  } catch (error) {
    if (error instanceof Refusal) {
      const why = "A fork's token never can, and any other needs `pull-requests: write`.";
      annotate("notice", `The token can't write comments, so the result is in the job summary alone. ${why}`);
    } else {
      annotate("warning", `The comment is not up to date: ${messageOf(error)}`);
    }
  }
}
