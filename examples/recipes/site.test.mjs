// Assert scores from Node's test runner.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import test from "node:test";

test("the shop stays ready", () => {
  const args = ["assert", "cassettes/shop.cassette", "--min-ari", "85", "--expect", "llms-txt=pass"];
  const result = spawnSync("sitetape", args, { encoding: "utf8" });
  assert.equal(result.status, 0, result.stdout + result.stderr);
});
