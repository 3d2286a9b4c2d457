// The files that the page writes, and the corrections file that it reads back.

function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Spreadsheets run a cell that begins as a formula does, unless an apostrophe comes first. */
function csvCell(value) {
  const text = String(value ?? "");
  const formula = /^([\t\r]|\s*[=+\-@＝＋－＠])/.test(text) && !/^[+-]?\d+(\.\d+)?$/.test(text);
  return `"${formula ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

/** A row for each review, with a column for each aspect's label as the reader has corrected it. */
function selectionFile(chosen) {
  const joined = (values) => [...new Set(values)].join("; ");
  const facts = Object.entries({ id: "id", group: "group", date: "day", rating: "rating" }).filter(([key]) => about.columns[key]);
  const otherColumns = new Set(reviews.flatMap((review) => review.otherCells.map(([name]) => name)));
  const theirs = [
    ...facts.map(([key, field]) => [about.columns[key], (review) => review[field]]),
    ...textColumns.map((name) => [name, (review) => review.texts.find((text) => text.column === name)?.text]),
    ...[...otherColumns].map((name) => [name, (review) => review.otherCells.find(([column]) => column === name)?.[1]]),
  ];
  const taken = (name, names) => names.includes(name) || theirs.some(([their]) => their === name);
  const ours = (name, suffix, names = knownAspects) => (taken(name, names) ? `${name} (${suffix})` : name);
  const labels = (review, aspect) => review.texts.map((text) => currentLabel(text, aspect)).filter((it) => it !== NOT_MENTIONED);
  const columns = [
    [ours("row", "number"), (review) => review.number],
    ...theirs,
    ...knownAspects.map((aspect) => [ours(aspect, "label", []), (review) => joined(labels(review, aspect))]),
    themes.size > 0 && [ours("themes", "found"), (review) => joined(review.statements.map(({ theme }) => themes.get(theme).title))],
    chosen.some((review) => review.texts.some(isChecked)) && [ours("checked", "by you"), (review) => (review.texts.some(isChecked) ? "yes" : "")],
  ].filter(Boolean);
  const rows = [columns.map(([name]) => name), ...chosen.map((review) => columns.map(([, read]) => read(review)))];
  return "\ufeff" + rows.map((row) => row.map(csvCell).join(",") + "\r\n").join(""); // Excel needs the byte order mark
}

/** JSON Lines in ASCII, so that no reader can mistake the encoding. It holds the texts whose key is `wanted`. */
function correctionsFile(wanted) {
  const rows = [...store.table].filter(([key]) => wanted(key)).flatMap(([key, own]) =>
    [...own.values()].map(({ aspect, label }) => ({ text: textWith(key)?.text ?? key, aspect: spelled(aspect), label })),
  );
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return rows.map((row) => JSON.stringify(row).replace(/[^ -~]/g, escaped) + "\n").join("");
}

function parsedRow(line) {
  try {
    const { text, aspect, label } = JSON.parse(line);
    return { text, aspect, label };
  } catch {
    return null;
  }
}

/** Add a file's corrections, and say what happened. One that the reader has made here is never replaced. */
function loadCorrections(content) {
  const rows = content.split("\n").filter((line) => line.trim()).map(parsedRow);
  const faulty = rows.findIndex((row) => !isRow(row));
  if (faulty >= 0) return `Nothing was loaded: entry ${faulty + 1} has no text, aspect and label. Choose a file from “Download corrections”.`;
  store.commit({ add: rows });
  const differing = rows.filter((row) => store.table.get(textKey(row.text)).get(aspectKey(row.aspect)).label !== row.label);
  const kept = differing.length ? ` For ${counted(differing.length, "verdict")} you had another label here, which was kept.` : "";
  return `Loaded the corrections of ${counted(new Set(rows.map((row) => textKey(row.text))).size, "review")}.${kept}`;
}

byId("download-selection").onclick = () => download("selection.csv", "text/csv", selectionFile(selection));
byId("download-corrections").onclick = () => download("corrections.jsonl", "application/jsonl", correctionsFile(textWith));
byId("download-others").onclick = () => download("other-corrections.jsonl", "application/jsonl", correctionsFile((key) => !textWith(key)));
byId("load-corrections").onclick = () => byId("corrections-file").click();
byId("corrections-file").onchange = async ({ target }) => {
  if (target.files.length) byId("loaded").textContent = loadCorrections(await target.files[0].text());
  target.value = "";
};
