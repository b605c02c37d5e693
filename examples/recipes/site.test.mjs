// Assert scores, and test your own client against the recorded site, from Node's test runner.
import assert from "node:assert/strict";
import test from "node:test";
import { assertSite, serve } from "sitetape";

test("the shop stays ready", () => {
  assertSite("cassettes/shop.cassette", { minAri: 85, expect: { "llms-txt": "pass" } });
});

test("my client reads the recorded site", async (context) => {
  const mock = await serve("cassettes/shop.cassette");
  context.after(mock.close);
  assert.match(await (await fetch(`${mock.url}/llms.txt`)).text(), /Oolong/);
  assert.deepEqual(mock.misses(), []);
});
