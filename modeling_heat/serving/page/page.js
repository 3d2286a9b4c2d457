// The form and the answer. A review only ever enters the page as text, never as markup.

import { read } from "./server.js";

const byId = (id) => document.getElementById(id);
const PAUSE_MS = 300;
const KIND_TONES = { problem: "negative", praise: "positive" };
let current = new AbortController();
let typing;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const tone = (label) => (["positive", "negative"].includes(label) ? label : "neutral");
const quoted = (spans) => spans.map((span) => `“${span.text}”`).join(", ");

/** A result's evidence in two parts: the words that agree with its verdict, and those that it overruled. */
function evidenceOf(result) {
  const labelOf = ({ start }) =>
    (
      result.opinions.find(({ opinion }) => opinion.start === start) ??
      result.mentions.find((mention) => mention.start <= start && start < mention.end) ??
      result
    ).label;
  const decided = result.evidence.filter((span) => labelOf(span) === result.label);
  return { decided, overruled: result.evidence.filter((span) => !decided.includes(span)) };
}

function highlight(text, results) {
  const characters = Array.from(text); // spans count code points, and a string's indices do not
  const isTerm = characters.map(() => false);
  const tones = characters.map(() => "");
  for (const result of results) {
    for (const { start, end } of result.terms) isTerm.fill(true, start, end);
    for (const { start, end } of evidenceOf(result).decided) tones.fill(tone(result.label), start, end);
  }

  const pieces = document.createDocumentFragment();
  for (let start = 0, end = 1; start < characters.length; end++) {
    if (isTerm[end] === isTerm[start] && tones[end] === tones[start]) continue;
    const piece = characters.slice(start, end).join("");
    const classes = [isTerm[start] && "term", tones[start] && `evidence ${tones[start]}`].filter(Boolean).join(" ");
    pieces.append(classes ? element("mark", classes, piece) : piece);
    start = end;
  }
  byId("highlighted").replaceChildren(pieces);
  byId("highlighted").parentElement.hidden = !results.some((result) => result.label);
}

function row(subject, { label, score }, detail, shade = tone(label)) {
  const verdict = label
    ? [element("span", `evidence ${shade}`, label), " ", element("small", "", `${Math.round(100 * score)}% sure`)]
    : ["not mentioned"];
  const parts = [element("bdi", "subject", subject), element("span", "verdict", ...verdict)];
  return element("li", "", ...parts, ...(detail ? [element("small", "detail", detail)] : []));
}

function verdictRow(result) {
  const { decided, overruled } = evidenceOf(result);
  const reasons = [decided.length && `because of ${quoted(decided)}`, overruled.length && `despite ${quoted(overruled)}`];
  return row(result.aspect, result, reasons.filter(Boolean).join(", "));
}

function statementRow({ text, kind, score, general }) {
  return row(text, { label: kind, score }, general && "too general to act on", tone(KIND_TONES[kind]));
}

function fill(id, rows) {
  byId(id).parentElement.hidden = !rows.length;
  byId(id).replaceChildren();
  for (const item of rows) byId(id).append(item);
}

function show(text, { results, opinions, statements }) {
  fill("verdicts", results.map(verdictRow));
  highlight(text, results);
  fill("statements", statements.map(statementRow));
  fill("opinions", opinions.map((found) => row(found.opinion.text, found, found.term && `about ${quoted([found.term])}`)));
  report(results.length ? "Done." : "None of the model’s usual aspects is mentioned. Name your own above.");
  byId("answer").hidden = false;
}

function report(message, failed = false) {
  byId("status").textContent = message;
  byId("status").classList.toggle("error", failed);
}

/** Cancel the request under way, and hide the answer, as it no longer belongs to what the form holds. */
function restart() {
  clearTimeout(typing);
  current.abort();
  current = new AbortController();
  byId("answer").hidden = true;
  report(byId("review").value.trim() ? "Reading…" : "Type or paste a review.");
}

async function analyze() {
  restart();
  const form = {
    text: byId("review").value,
    heading: byId("heading").value.trim(),
    aspects: byId("aspects").value.split(/[,;，；、،؛]/).map((name) => name.trim()).filter(Boolean),
    token: byId("token").value.trim(),
    signal: current.signal,
  };
  const answer = await read(form, (server) => {
    byId("access").hidden = !server.requires_token;
    byId("survey").hidden = !server.reads_statements;
  });
  if (form.signal.aborted) return;
  if (answer.problem) report(answer.problem, true);
  if (answer.results) show(form.text, answer);
}

document.forms[0].addEventListener("submit", async (event) => {
  event.preventDefault();
  await analyze();
  byId("answer").querySelector("section:not([hidden])")?.scrollIntoView({ block: "nearest" });
});
document.forms[0].addEventListener("input", () => {
  restart();
  typing = setTimeout(analyze, PAUSE_MS);
});
analyze();
