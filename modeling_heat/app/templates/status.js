// The status bar. It asks the server for the state of the work, and tells the rest of the page what has changed.
// Gradio runs this with `element`, the component, and `trigger`, which calls its listeners in Python.

const PAUSE = 700; // milliseconds
const STOPPED = `<span class="fault">The app is not running.</span> What was saved is safe. Start the app again, and this page goes on.`;
let last = {};

async function read() {
  try {
    const response = await fetch("work/status");
    const status = await response.json();
    if (response.ok) return status;
    return { ...last, progress: null, sentence: new Option(status.message).innerHTML };
  } catch {
    return { ...last, progress: null, sentence: STOPPED };
  }
}

function show({ sentence, progress }) {
  if (sentence !== last.sentence) element.querySelector("#status").innerHTML = sentence; // escaped by the server
  const [done, total] = progress ?? [];
  const bar = element.querySelector("progress");
  element.querySelector("#run").hidden = !progress;
  element.querySelector("#rows-done").textContent = total ? `${done.toLocaleString("en")} of ${total.toLocaleString("en")} rows` : "";
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
}

async function poll() {
  const status = await read();
  show(status);
  if (status.work !== last.work) trigger("change");
  if (status.report && status.report !== last.report) trigger("submit");
  dispatchEvent(new CustomEvent("heat-absa:status", { detail: status }));
  last = status;
  setTimeout(poll, PAUSE);
}

poll();
