// A user's tests, which run where the npm package is installed. They use `require`, as Jest does.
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

test("a loss since the base fails until it is accepted", async () => {
  const config = "repository/sitetape.toml";
  rmSync("repository/public/llms.txt");
  await assert.rejects(sitetape.check("pots", { base: "HEAD", config }), {
    name: "AssertionError",
    message: /llms-txt/,
  });
  sitetape.accept("it is retired", [], { config });
  assert.match(readFileSync(config, "utf8"), /it is retired/);
  await sitetape.check("pots", { base: "HEAD", failOn: "regression", config });
});

test("a history gives alerts", async () => {
  const options = { history: "history", publicUrl: "https://pots.example" };
  await sitetape.check("watched", options);
  rmSync("watched/llms.txt");
  assert.ok((await sitetape.checkResult("watched", options)).alerts.new.some((alert) => alert.check === "llms-txt"));
  await sitetape.check("watched", { ...options, update: true });
});

test("pages are listed and read", () => {
  assert.ok(sitetape.read(SHOP)[0].html.characters > 0);
  assert.match(sitetape.read(SHOP, "/products/assam").markdown, /Assam/);
});

test("a miss is known as soon as it is answered", async (context) => {
  const mock = await sitetape.serve(SHOP, { missStatus: 404 });
  context.after(mock.close);
  assert.equal((await fetch(`${mock.url}/search?q=mug`)).status, 404);
  assert.equal(mock.misses()[0].path, "/search?q=mug");
  await mock.close();
  assert.equal(mock.misses().length, 1);
});
