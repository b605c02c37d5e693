// Loaded before a scanner that follows links, so that it reaches the test's server and nothing else.
const send = globalThis.fetch;

globalThis.fetch = (url, options) =>
  new URL(url).origin === process.env.OWN_ORIGIN ? send(url, options) : Promise.reject(new Error("outside the test"));
