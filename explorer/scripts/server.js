// The studio's host under `phiscope serve`.

/** @import { Edit, State } from "./types.js" */

import { openStudio } from "./studio.js";

const RETRY_MS = 500;

/** @type {?ReturnType<typeof openStudio>} */
let studio = null;
/** Edits go out one at a time, so that they arrive in order. Each holds all that came before it. */
let sending = Promise.resolve();
let latestEdit = "";

followServer();

/** @param {Edit} edit */
function sendToServer(edit) {
  const body = (latestEdit = JSON.stringify(edit));
  sending = sending.then(async () => {
    if (body !== latestEdit) return;
    const reply = await fetch("edit", { method: "POST", body }).catch(() => null);
    if (!reply?.ok) studio?.goOffline("The edit did not reach the server. It is kept here.");
  });
}

/** The server answers once there is a state other than the one that we have. */
async function followServer() {
  const host = { send: sendToServer, addressOf: (/** @type {string} */ path) => `pages/${path}` };
  for (let known = ""; ;) {
    /** @type {?State} */
    const state = await fetch(`state?${known}`)
      .then((reply) => reply.json())
      .catch(() => null);
    if (!state) {
      studio?.goOffline("The server has stopped. Your edits are kept here.");
      await new Promise((wake) => setTimeout(wake, RETRY_MS));
    } else if (!studio) studio = openStudio(host, state);
    else if (state.version !== known) studio.show(state);
    known = state?.version ?? "";
  }
}
