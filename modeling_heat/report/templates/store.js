// Where corrections are kept: in the browser's storage, or by a host page that embeds the report (docs/report.md).
//
// A correction is a row, {text, aspect, label}. A change is {set, add, remove}, each a list of rows: `add` leaves
// an existing correction as it is. Rows belong to a text, not to a report, so a report that is made again shows them.

const PREFIX = "heat-absa correction of ";
const PREFIX_1_1 = "heat-absa corrections "; // release 1.1 kept one list for each report
const HOST_PATIENCE = 4000; // milliseconds

/** Reviews with the same words share a correction, since training refuses two verdicts on one text. */
const textKey = (text) => text.replace(/[\s\x1c-\x1f\x85]+/g, " ").trim();
/** Names that training reads as one aspect. */
const aspectKey = (name) => name.normalize("NFKC").toLowerCase().replace(/[\s_#/]+/g, " ").trim().replace(/\.$/, "");
const isRow = (row) => ["text", "aspect", "label"].every((field) => typeof row?.[field] === "string");

/** `table` maps a text's key to a map from an aspect's key to its row. The inner maps are replaced, never edited. */
function applyChange(table, { set = [], add = [], remove = [] }) {
  for (const [action, rows] of Object.entries({ set, add, remove })) {
    for (const row of rows) {
      const own = new Map(table.get(textKey(row.text)));
      if (action === "remove") own.delete(aspectKey(row.aspect));
      else if (action === "set" || !own.has(aspectKey(row.aspect))) own.set(aspectKey(row.aspect), row);
      if (own.size) table.set(textKey(row.text), own);
      else table.delete(textKey(row.text));
    }
  }
  return table;
}

const rowsOf = (text, pairs) => pairs.map(([aspect, label]) => ({ text, aspect, label }));
const storedRows = (key) => rowsOf(key, JSON.parse(localStorage.getItem(PREFIX + key) ?? "[]"));

/** It reads each text's rows anew, so that it keeps what another tab has written. */
function storeChange(change) {
  const keys = new Set([change.set, change.add, change.remove].flatMap((rows) => rows ?? []).map((row) => textKey(row.text)));
  const table = applyChange(applyChange(new Map(), { set: [...keys].flatMap(storedRows) }), change);
  for (const key of keys) {
    const pairs = [...(table.get(key)?.values() ?? [])].map((row) => [row.aspect, row.label]);
    if (pairs.length) localStorage.setItem(PREFIX + key, JSON.stringify(pairs));
    else localStorage.removeItem(PREFIX + key);
  }
}

const storageKeys = (prefix) => Object.keys(localStorage).filter((key) => key.startsWith(prefix));

function copyOlderCorrections() {
  for (const key of storageKeys(PREFIX_1_1).filter((key) => !localStorage.getItem(`copied ${key}`))) {
    storeChange({ add: JSON.parse(localStorage.getItem(key)).flatMap(([text, pairs]) => rowsOf(text, pairs)) });
    localStorage.setItem(`copied ${key}`, "yes");
  }
}

const store = {
  table: new Map(), // what is saved, with the pending changes
  pending: [], // changes that are not saved yet
  hostRows: null, // what a host page has saved; null without one
  onchange() {},
  lastId: 0,

  /** Whether the reader should be told that some corrections are only in this tab. */
  get failing() {
    return this.pending.some((change) => !this.hostRows || Date.now() - change.made >= HOST_PATIENCE);
  },

  commit(change) {
    this.pending.push({ set: [], add: [], remove: [], ...change, id: ++this.lastId, made: Date.now() });
    if (this.hostRows) this.send(this.pending.at(-1));
    this.refresh();
  },

  send({ id, set, add, remove }) {
    parent.postMessage({ type: "heat-absa:change", id, set, add, remove }, this.hostOrigin);
    setTimeout(() => this.onchange(), HOST_PATIENCE + 50);
  },

  refresh() {
    let saved = this.hostRows;
    if (!saved) {
      tryStorage(() => {
        for (; this.pending.length; this.pending.shift()) storeChange(this.pending[0]);
      });
      saved = tryStorage(() => storageKeys(PREFIX).flatMap((key) => storedRows(key.slice(PREFIX.length)))) ?? [];
    }
    this.table = [{ set: saved }, ...this.pending].reduce(applyChange, new Map());
    this.onchange();
  },

  hear({ source, origin, data }) {
    if (source !== parent || parent === window || data?.type !== "heat-absa:corrections") return;
    const isFirst = !this.hostRows;
    this.hostRows = data.corrections.filter(isRow);
    this.hostOrigin = origin === "null" || origin === "file://" ? "*" : origin;
    this.pending = this.pending.filter((change) => change.id !== data.saved);
    if (isFirst) this.pending.forEach((change) => this.send(change));
    this.refresh();
  },

  open(onchange) {
    this.onchange = onchange;
    tryStorage(copyOlderCorrections);
    this.refresh();
    addEventListener("storage", () => this.refresh()); // another tab
    addEventListener("message", (event) => this.hear(event));
    if (parent !== window) parent.postMessage({ type: "heat-absa:ready" }, "*");
  },
};

/** Storage can be blocked or full. A change then stays pending, and the page says so. */
function tryStorage(action) {
  try {
    return action();
  } catch {
    return null;
  }
}
