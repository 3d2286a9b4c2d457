// The reader's own verdicts: kept in the browser, and downloaded as a file for `heat-absa train`.

const NOT_MENTIONED = "none";
const MOST_TO_CHECK = 300;
const LONG_TO_CHECK = 1000; // characters
const STORAGE = `heat-absa corrections ${about.fingerprint}`;

/** Reviews with the same words share a correction, since training refuses two verdicts on one text. */
const textKey = (text) => (text.key ??= text.text.replace(/[\s\x1c-\x1f\x85]+/g, " ").trim());
const aspectKey = (name) => name.toLowerCase().replace(/[\s_#/]+/g, " ").trim();

/** For each checked text, by its key: pairs of an aspect and its label. */
let corrections = new Map();

function loadCorrections() {
  try {
    corrections = new Map(JSON.parse(localStorage.getItem(STORAGE) ?? "[]"));
  } catch {
    byId("unsaved").hidden = false;
  }
}

/** Without `verdicts`, the text is unchecked again. */
function correct(text, verdicts) {
  if (verdicts) corrections.set(textKey(text), [...verdicts]);
  else corrections.delete(textKey(text));
  try {
    localStorage.setItem(STORAGE, JSON.stringify([...corrections]));
  } catch {
    byId("unsaved").hidden = false;
  }
  showProgress();
}

const isChecked = (text) => corrections.size > 0 && corrections.has(textKey(text));
const modelVerdicts = (text) => new Map(text.verdicts.map(({ aspect, label }) => [aspect, label]));
const currentVerdicts = (text) => (isChecked(text) ? new Map(corrections.get(textKey(text))) : modelVerdicts(text));
const knownAspects = () => [...new Set([...about.aspects, ...[...corrections.values()].flat().map(([name]) => name)])];

function showProgress() {
  const given = [...corrections.values()].flat().map(([, label]) => label);
  const counts = about.labels.map((label) => `${given.filter((other) => other === label).length} ${label}`);
  byId("progress").textContent = corrections.size ? `(${formatted(corrections.size)} checked)` : "";
  byId("balance").textContent = corrections.size ? `So far: ${counts.join(", ")}. A model needs some of each.` : "";
  byId("download-corrections").disabled = !corrections.size;
  if (corrections.size) byId("teach").open = true;
}

/** JSON Lines in ASCII, so that no character needs guarding and no reader can mistake the encoding. */
function trainingFile() {
  const checked = reviews.flatMap((review) => review.texts).filter(isChecked);
  const aspects = knownAspects();
  const rows = [...new Map(checked.map((text) => [textKey(text), text])).values()].flatMap((text) => {
    const verdicts = currentVerdicts(text);
    return aspects.map((aspect) => ({ text: text.text, aspect, label: verdicts.get(aspect) ?? NOT_MENTIONED }));
  });
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return rows.map((row) => JSON.stringify(row).replace(/[^ -~]/g, escaped) + "\n").join("");
}

/** The least certain review of each aspect and label in turn. Those in which the model found no aspect take a turn too. */
function chooseWorthChecking() {
  const queues = new Map();
  for (const review of reviews.filter(({ note }) => !note)) {
    const long = review.searchable.length > LONG_TO_CHECK;
    const hasOpinion = review.texts.some((text) => text.marks.length);
    const verdicts = review.verdicts.length ? review.verdicts : [{ certainty: hasOpinion ? 0 : 100 }];
    for (const { aspect, label, certainty } of verdicts) {
      const name = JSON.stringify([aspect, label]);
      if (!queues.has(name)) queues.set(name, []);
      queues.get(name).push({ review, long, certainty });
    }
  }
  const turns = [...queues.values()].flatMap((queue) =>
    queue.sort((a, b) => a.long - b.long || a.certainty - b.certainty).map(({ review }, turn) => ({ review, turn })),
  );
  const chosen = new Map(); // by their words, so that no text is offered twice
  for (const { review } of turns.sort((a, b) => a.turn - b.turn)) {
    if (chosen.size >= Math.min(MOST_TO_CHECK, reviews.length / 2)) break;
    const words = review.texts.map(textKey).join("\n");
    if (!chosen.has(words)) chosen.set(words, review);
  }
  return new Map([...chosen.values()].map((review, rank) => [review, rank]));
}

const worthChecking = chooseWorthChecking();
