// A review only ever enters the page as text, never as markup.

const byId = (id) => document.getElementById(id);
const PAUSE_MS = 300;
const health = fetch("health").then((response) => response.json());
let latest = 0;
let typing;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

async function post(route, body) {
  const headers = { "Content-Type": "application/json" };
  const token = byId("token").value.trim();
  if (token) headers.Authorization = `Bearer ${token}`;
  const response = await fetch(route, { method: "POST", headers, body: JSON.stringify(body) });
  if (response.status === 401) throw new Error(token ? "That is not this server’s token." : "Enter this server’s token.");
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

const tone = (label) => (["positive", "negative"].includes(label) ? label : "neutral");

function highlight(text, results, opinions) {
  const characters = Array.from(text); // spans count code points, and a string's indices do not
  const isTerm = characters.map(() => false);
  const tones = characters.map(() => "");
  for (const result of results) {
    for (const term of result.terms) isTerm.fill(true, term.start, term.end);
    for (const { start, end } of result.evidence) {
      const sentence = result.mentions.find((mention) => mention.start <= start && start < mention.end);
      tones.fill(tone((sentence ?? result).label), start, end);
    }
  }
  for (const { term, opinion, label } of opinions) {
    if (term) isTerm.fill(true, term.start, term.end);
    tones.fill(tone(label), opinion.start, opinion.end);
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
}

function verdict({ label, score }) {
  if (label === null) return ["not mentioned"];
  return [element("span", `evidence ${tone(label)}`, label), " ", element("small", "", `${Math.round(100 * score)}%`)];
}

function fill(table, rows) {
  table.hidden = !rows.length;
  table.tBodies[0].replaceChildren();
  for (const cells of rows) table.tBodies[0].append(element("tr", "", ...cells.map((cell) => element("td", "", ...cell))));
}

function show(text, results, opinions) {
  const words = (spans) => [spans.map((span) => span.text).join(", ")];
  highlight(text, results, opinions);
  fill(byId("verdicts"), results.map((result) => [[result.aspect], verdict(result), words(result.terms), words(result.evidence)]));
  fill(byId("opinions"), opinions.map((found) => [[found.opinion.text], verdict(found), [found.term?.text ?? "–"]]));
  report(results.length ? "" : "The review mentions none of the model’s own aspects. Name some above.", { answered: true });
}

function report(message, { answered = false, failed = false } = {}) {
  byId("status").textContent = message;
  byId("status").classList.toggle("error", failed);
  byId("answer").hidden = !answered;
}

async function analyze() {
  clearTimeout(typing);
  const request = ++latest; // an answer that has been overtaken is not shown
  const text = byId("review").value;
  const aspects = byId("aspects").value.split(/[,;]/).map((name) => name.trim()).filter(Boolean);
  if (!text.trim()) return report("Type or paste a review.");
  try {
    const [results, opinions] = await Promise.all([
      post("predict", { inputs: text, parameters: aspects.length ? { aspects } : {} }),
      health.then((server) => (server.extracts_opinions ? post("extract", { inputs: text }) : [])),
    ]);
    if (request === latest) show(text, results, opinions);
  } catch (error) {
    const message = error instanceof TypeError ? `The server could not be asked (${error.message}).` : error.message;
    if (request === latest) report(message, { failed: true });
  }
}

document.forms[0].addEventListener("submit", (event) => {
  event.preventDefault();
  analyze();
});
document.forms[0].addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(analyze, PAUSE_MS);
});
byId("access").hidden = !(await health).requires_token;
