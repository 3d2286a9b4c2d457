// Shows the latest report in a frame, and saves its corrections in the folder. docs/report.md describes the messages.

const RETRY = 1500; // milliseconds
const frame = element.querySelector("iframe");
let last = {};
let queue = Promise.resolve(); // changes are saved in order, and the report hears of them in order
let unsaved = 0;

/** It tries until the server answers. Meanwhile the report shows the change as not saved. */
async function exchange(change) {
  const patch = { method: "PATCH", headers: { "Content-Type": "application/json" }, body: JSON.stringify(change) };
  for (;;) {
    const response = await fetch("work/corrections", change && patch).catch(() => null);
    const corrections = response?.ok && (await response.json().catch(() => null));
    if (corrections) return corrections;
    await new Promise((resolve) => setTimeout(resolve, RETRY));
  }
}

function sync(change) {
  if (change) unsaved++;
  queue = queue.then(async () => {
    const corrections = await exchange(change);
    if (change) unsaved--;
    frame.contentWindow.postMessage({ type: "heat-absa:corrections", corrections, saved: change?.id }, "*");
  });
}

addEventListener("message", ({ source, data }) => {
  if (source !== frame.contentWindow) return;
  if (data?.type === "heat-absa:ready") sync();
  if (data?.type === "heat-absa:change") sync(data);
});

addEventListener("heat-absa:status", ({ detail: status }) => {
  if (unsaved) return; // the report stays until its changes are saved
  frame.hidden = !status.report;
  if (status.report && status.report !== last.report) frame.src = `work/results/report.html?made=${status.report}`;
  else if (status.report && status.corrections !== last.corrections) sync(); // another tab may have made some
  last = status;
});
