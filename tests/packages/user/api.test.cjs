// A user's tests, which run where the npm packages are installed. They use `require`, as Jest does.
const assert = require("node:assert/strict");
const { readFileSync, rmSync } = require("node:fs");
const test = require("node:test");
const { pathToFileURL } = require("node:url");
const sitetape = require("sitetape");

const [SHOP, BAD] = ["cassettes/shop.cassette", pathToFileURL("cassettes/shop-bad-deploy.cassette")];

test("results are the JSON", () => {
  assert.equal(sitetape.score(SHOP).ari.grade, "A+");
  assert.ok(sitetape.diff(SHOP, BAD).moves.some((move) => move.id === "indexable"));
  assert.equal(sitetape.assess(BAD).result, "undecided");
  assert.equal(sitetape.assess(BAD, { minReadiness: 99 }).results[0].met, false);
});

test("a failure is explained as in Rust", () => {
  const isExplained = (error) => error.message.endsWith(readFileSync("explanation.txt", "utf8"));
  assert.throws(() => sitetape.assertSite(BAD, { expect: { indexable: "pass" } }), isExplained);
});

test("what cannot be done is no failed assertion", async () => {
  assert.throws(() => sitetape.assertSite("--missing"), { name: "SitetapeError", message: /cannot read --missing/ });
  await assert.rejects(sitetape.serve("missing"), { name: "SitetapeError", message: /cannot read missing/ });
});

test("a folder is recorded and checked", async () => {
  const options = { publicUrl: "https://pots.example", args: ["--label", "v1"] };
  assert.equal((await sitetape.record("public", "base.cassette", options)).label, "v1");
  await sitetape.check("public", { baseline: "base.cassette" });
  rmSync("public/llms.txt");
  await assert.rejects(sitetape.check("public", { baseline: "base.cassette" }), /llms-txt/);
});
