// One review in the list: its facts, its texts, its verdicts and the file's other columns.

/** The parts that the reader has opened, each as "<row> whole" or "<row> correct". */
const opened = new Set();
/** For each review in the list, a function that redraws it if its corrections have changed. */
const redrawers = new WeakMap();

function verdictChips(text) {
  const chips = aspectsOf(text).map((aspect) => {
    const [label, was] = [currentLabel(text, aspect), modelLabel(text, aspect)];
    return element(
      "span",
      { className: "verdict" },
      element("i", { className: `key ${tones.get(label) ?? ""}` }),
      element("bdi", {}, aspect),
      `: ${labelTitle(label)}`,
      label !== was && element("em", {}, ` (was ${labelTitle(was)})`),
    );
  });
  return chips.length ? chips : [element("span", { className: "verdict" }, "no aspect")];
}

function textView(text, index, filters, whole, editing) {
  const uncheck = () => store.commit({ remove: [...savedRows(text).values()] });
  const onlyConfirmed = isChecked(text) && !canUndo(text) && !changedRows(text).length;
  return element(
    "div",
    { className: "text" },
    textColumns.length > 1 && element("small", { dir: "auto" }, text.column),
    quotation(text, filters, whole),
    editing && verdictEditor(text, index),
    element(
      "div",
      { className: "verdicts" },
      ...verdictChips(text),
      isChecked(text) && element("b", { className: "checked" }, "✓ checked"),
      unconfirmed(text).length > 0 && button(`${index} confirm`, "Confirm", () => check(text)),
      canUndo(text) && button(`${index} undo`, "Undo", () => undo(text)),
      onlyConfirmed && button(`${index} uncheck`, "Uncheck", uncheck),
    ),
  );
}

function facts({ number, id, group, day, rating, note }) {
  const { columns } = about;
  const shown = [
    id ? `${columns.id ?? "id"} ${id}` : null,
    columns.group && group,
    day,
    rating !== null && `rated ${rating}`,
    `row ${formatted(number)}`,
    note && `not judged: ${note}`,
  ];
  return shown.filter(Boolean).map((fact) => element("span", {}, element("bdi", {}, fact)));
}

function otherCells(review) {
  const cells = review.otherCells.flatMap(([column, cell]) => [
    element("dt", { dir: "auto" }, column),
    element("dd", { dir: "auto" }, ...withBreaks(cell)),
  ]);
  return cells.length > 0 && element("dl", { className: "cells" }, ...cells);
}

/** Focus the control of that name or, if it has gone, the one that took its place. */
function focusControl(article, name) {
  const controls = [...article.querySelectorAll("[name]")];
  const names = [name, ...["undo", "confirm"].map((action) => `${name.split(" ")[0]} ${action}`), "correct"];
  names.map((it) => controls.find((control) => control.name === it)).find(Boolean)?.focus({ preventScroll: true });
}

function reviewView(review, filters) {
  const article = element("article", {});
  article.dataset.row = review.number;
  const isOpen = (part) => opened.has(`${review.number} ${part}`);
  const hasMore = review.otherCells.length > 0 || review.texts.some(({ text }) => text.length > WHOLE_UP_TO);
  const state = () =>
    JSON.stringify(review.texts.map((text) => [[...savedRows(text).values()], canUndo(text), (isChecked(text) || isOpen("correct")) && knownAspects]));
  let drawn;

  function opener(part, toOpen, toClose) {
    const toggle = () => {
      opened[isOpen(part) ? "delete" : "add"](`${review.number} ${part}`);
      draw();
      rememberPlace();
    };
    return button(part, isOpen(part) ? toClose : toOpen, toggle, { ariaExpanded: isOpen(part) });
  }

  function draw() {
    const focused = article.contains(document.activeElement) && document.activeElement.name;
    const whole = isOpen("whole") || isOpen("correct");
    const top = [
      element("p", { className: "note" }, ...facts(review)),
      hasMore && opener("whole", "Show all", "Show less"),
      !review.note && opener("correct", "Edit verdicts", "Done"),
    ];
    article.replaceChildren(
      element("div", { className: "facts" }, ...top),
      ...review.texts.map((text, index) => textView(text, index, filters, whole, isOpen("correct"))),
      (isOpen("whole") && otherCells(review)) || "",
    );
    drawn = state();
    if (focused) focusControl(article, focused);
  }

  redrawers.set(article, () => state() !== drawn && draw());
  draw();
  return article;
}

function redrawCorrected() {
  for (const article of byId("list").children) redrawers.get(article)();
}
