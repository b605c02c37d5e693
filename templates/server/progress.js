// Follows a scan until it ends. Its address then leads on to the report, or to what went wrong.

/** @typedef {{ running: boolean, answered: number, made: number }} Progress */

const bar = /** @type {HTMLProgressElement} */ (document.querySelector("progress"));
const tally = /** @type {HTMLElement} */ (document.querySelector("#tally"));

/** @returns {Promise<void>} */
async function follow() {
  const answer = await fetch(location.href, { headers: { accept: "application/json" } });
  /** @type {Progress} */
  const { running, answered, made } = await answer.json();
  if (!running) {
    location.reload();
    return;
  }
  if (made > 0) {
    bar.value = answered / made;
    tally.textContent = `${answered} of ${made} requests so far are answered.`;
  }
  setTimeout(poll, 250);
}

/** @returns {void} */
function poll() {
  follow().catch(() => {
    tally.textContent = "The server no longer answers. Start it again, and reload this page.";
  });
}

poll();
