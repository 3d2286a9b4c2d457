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
  byId("progress").textContent = corrections.size ? `${formatted(corrections.size)} checked: ${counts.join(", ")}` : "";
  byId("download-corrections").hidden = !corrections.size;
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

/** Queues of reviews, least certain first: one for each aspect and label, and one for reviews with no aspect. */
function doubtQueues() {
  const byAspect = new Map();
  for (const review of reviews.filter(({ note }) => !note)) {
    const penalty = review.searchable.length > LONG_TO_CHECK ? 100 : 0;
    const missed = { certainty: review.criticised.length ? 0 : 100 };
    for (const { aspect, label, certainty } of review.verdicts.length ? review.verdicts : [missed]) {
      if (!byAspect.has(aspect)) byAspect.set(aspect, new Map());
      const byLabel = byAspect.get(aspect);
      if (!byLabel.has(label)) byLabel.set(label, []);
      byLabel.get(label).push({ review, rank: certainty + penalty });
    }
  }
  const queues = [...byAspect.values()].flatMap((byLabel) => [...byLabel.values()]);
  return queues.map((queue) => queue.sort((a, b) => a.rank - b.rank).map(({ review }) => review));
}

/** One review from each queue in turn, and no text twice. Gives each review's place in the list. */
function chooseWorthChecking() {
  const queues = doubtQueues();
  const chosen = new Map();
  const wanted = Math.min(MOST_TO_CHECK, Math.ceil(reviews.length / 2));
  for (let turn = 0; chosen.size < wanted && queues.some((queue) => queue[turn]); turn++) {
    for (const review of queues.map((queue) => queue[turn]).filter(Boolean)) {
      const words = review.texts.map(textKey).join("\n");
      if (!chosen.has(words)) chosen.set(words, review);
    }
  }
  return new Map([...chosen.values()].slice(0, wanted).map((review, place) => [review, place]));
}

let chosenToCheck;
const worthChecking = () => (chosenToCheck ??= chooseWorthChecking());
