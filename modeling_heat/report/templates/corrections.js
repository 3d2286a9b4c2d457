// The reader's own verdicts: what an edit, Confirm and Undo change, and the bar that shows the state of the work.

const NOT_MENTIONED = "none";
const keyOf = (text) => (text.key ??= textKey(text.text));
const ownAspects = new Map(about.aspects.map((name) => [aspectKey(name), name]));
const spelled = (name) => ownAspects.get(aspectKey(name)) ?? name;

/** By a text's key: the steps that Undo can take back, and the name of an aspect that still needs a label. */
const undoSteps = new Map();
const drafts = new Map();

let textsByKey;
/** The first text of the report with this key, if any. */
function textWith(key) {
  textsByKey ??= new Map(reviews.flatMap((review) => review.texts).map((text) => [keyOf(text), text]).reverse());
  return textsByKey.get(key);
}

const savedRows = (text) => (store.table.size && store.table.get(keyOf(text))) || new Map();
const isChecked = (text) => savedRows(text).size > 0;
const modelLabel = (text, aspect) => text.verdicts.find((it) => it.aspect === spelled(aspect))?.label ?? NOT_MENTIONED;
const currentLabel = (text, aspect) => savedRows(text).get(aspectKey(aspect))?.label ?? modelLabel(text, aspect);
const changedRows = (text) => [...savedRows(text).values()].filter((row) => row.label !== modelLabel(text, row.aspect));

/** The aspects that the model or the reader found in a text. */
const aspectsOf = (text) => [...new Set([...text.verdicts, ...changedRows(text)].map((it) => spelled(it.aspect)))];
const checkedTexts = () => [...store.table.keys()].map(textWith).filter(Boolean);

/** The report's aspects, and those that the reader has added. */
let knownAspects = about.aspects;

/** The model's verdicts on the aspects that have no row yet. An aspect added later gets none: nobody checked it. */
function unconfirmed(text) {
  const aspects = knownAspects.filter((aspect) => !savedRows(text).has(aspectKey(aspect)));
  return aspects.map((aspect) => ({ text: text.text, aspect, label: modelLabel(text, aspect) }));
}

/** Save `set`, and confirm the text's other verdicts. */
function check(text, set = []) {
  store.refresh(); // another tab may have written since
  const before = savedRows(text);
  const add = unconfirmed(text).filter((row) => !set.some(({ aspect }) => aspect === row.aspect));
  const step = [...set, ...add].map((row) => ({ row, earlier: before.get(aspectKey(row.aspect)) }));
  if (!step.length) return;
  undoSteps.set(keyOf(text), [...(undoSteps.get(keyOf(text)) ?? []), step]);
  store.commit({ set, add });
}

function correct(text, aspect, label) {
  if (savedRows(text).get(aspectKey(aspect))?.label !== label) check(text, [{ text: text.text, aspect, label }]);
}

const canUndo = (text) => undoSteps.get(keyOf(text))?.length > 0;

/** Take back the text's last edit, except what has been changed elsewhere since. */
function undo(text) {
  store.refresh();
  const step = undoSteps.get(keyOf(text)).pop().filter(({ row }) => currentLabel(text, row.aspect) === row.label);
  store.commit({
    set: step.map(({ earlier }) => earlier).filter(Boolean),
    remove: step.filter(({ earlier }) => !earlier).map(({ row }) => row),
  });
}

/** Why `heat-absa train` would refuse this name, or "" if it takes it. */
function nameFault(name) {
  if (ownAspects.has(aspectKey(name))) return "";
  if (!/[\p{L}\p{N}]/u.test(name)) return "Name the aspect, with at least one letter or digit.";
  if (/[\p{Cc}\p{Cs}]/u.test(name)) return "The name has a control character. Type it again.";
  const bytes = new TextEncoder().encode(name.normalize("NFKD").toLowerCase()).length;
  return bytes > about.maxNameBytes ? `Shorten the name: up to ${about.maxNameBytes} letters, or fewer in other alphabets.` : "";
}

function showWork() {
  const checked = checkedTexts();
  const changed = checked.flatMap(changedRows);
  knownAspects = [...new Map([...changed.map(({ aspect }) => [aspectKey(aspect), aspect]), ...ownAspects]).values()];
  const others = store.table.size - checked.length;
  const warnings = [
    store.failing && "Your latest corrections are not saved. Download them before you leave this page.",
    ...[...drafts].map(([key, name]) => `“${name}” has no label yet, in the review “${[...key].slice(0, 30).join("")}…”.`),
  ].filter(Boolean);
  byId("progress").textContent = `${formatted(checked.length)} checked, ${counted(changed.length, "verdict")} changed.`;
  byId("kept").textContent = store.failing ? "" : store.pending.length ? "Not saved yet…" : store.hostRows ? "Saved." : "Kept in this browser only.";
  byId("unsaved").textContent = warnings.join(" ");
  byId("list-changes").hidden = !changed.length;
  byId("download-corrections").hidden = !checked.length;
  byId("download-others").hidden = !others;
  byId("download-others").textContent = `Download the corrections of ${counted(others, "review")} from other files`;
  byId("work").hidden = !checked.length && !warnings.length;
  byId("work").classList.toggle("warning", warnings.length > 0);
  document.body.classList.toggle("hosted", Boolean(store.hostRows));
}

addEventListener("beforeunload", (event) => {
  if (store.pending.length || drafts.size) event.preventDefault();
});
