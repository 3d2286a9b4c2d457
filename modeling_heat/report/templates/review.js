// One review: its words with their highlights, and its verdicts, which the reader can correct.

const WHOLE_UP_TO = 450; // characters; a longer text shows only the places that it is listed for, until opened
const CONTEXT = 110; // characters on each side of such a place
const ANOTHER_ASPECT = " "; // no aspect's name is blank

/** The marks for which the filters list a text. */
function relevantMarks(text, filters) {
  const complaints = ["beside", "unasked"].includes(filters.only);
  const label = complaints ? COMPLAINT : filters.label;
  const aspect = filters.only === "unasked" ? null : filters.aspect;
  return text.marks.filter((it) => (aspect === undefined || it.aspect === aspect) && (!label || it.label === label));
}

function searchMarks({ text }, words) {
  const literal = words?.trim().replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  if (!literal) return [];
  let units = 0;
  let end = 0;
  return [...text.matchAll(new RegExp(literal, "giu"))].map((match) => {
    const start = end + [...text.slice(units, match.index)].length;
    units = match.index + match[0].length;
    end = start + [...match[0]].length;
    return { kind: "found", start, end };
  });
}

/** The stretches around `places`, ending at spaces where there are any, and joined where they meet. */
function excerpts(characters, places) {
  const stretches = [];
  for (const place of [...places].sort((a, b) => a.start - b.start)) {
    const from = Math.max(0, place.start - CONTEXT);
    const to = Math.min(characters.length, place.end + CONTEXT);
    const start = from && from + characters.slice(from, place.start).indexOf(" ") + 1;
    const lastSpace = to < characters.length ? characters.slice(place.end, to).lastIndexOf(" ") : -1;
    const end = lastSpace < 0 ? to : place.end + lastSpace;
    const previous = stretches.at(-1);
    if (previous && start <= previous.end + 1) previous.end = Math.max(previous.end, end);
    else stretches.push({ start, end });
  }
  return stretches;
}

/** A stretch of text in pieces. A piece carries every mark that covers it. */
function highlighted(characters, marks, { start, end }) {
  const within = marks.filter((mark) => mark.kind !== "sentence" && mark.start < end && mark.end > start);
  const inner = within.flatMap((mark) => [mark.start, mark.end]).filter((edge) => edge > start && edge < end);
  const edges = [...new Set([start, ...inner, end])].sort((a, b) => a - b);
  return edges.slice(1).map((to, index) => {
    const words = characters.slice(edges[index], to).join("");
    const covering = within.filter((mark) => mark.start < to && mark.end >= to);
    if (!covering.length) return words;
    const evidence = covering.find((mark) => mark.kind === "evidence");
    const classes = new Set([...covering.map((mark) => mark.kind), evidence ? tones.get(evidence.label) : ""]);
    const titles = covering.filter((mark) => mark.label).map((mark) => `${mark.aspect ?? "no aspect"}: ${mark.label}`);
    return element("mark", { className: [...classes].join(" "), title: [...new Set(titles)].join(", ") }, words);
  });
}

function quotation(review, index, filters, open) {
  const text = review.texts[index];
  const characters = [...text.text];
  const found = searchMarks(text, filters.search);
  const relevant = relevantMarks(text, filters);
  let stretches = [{ start: 0, end: characters.length }];
  if (!open && characters.length > WHOLE_UP_TO) {
    const used = phrases.get(filters.phrase)?.places.filter((it) => it.review === review.number && it.text === index);
    const forVerdict = filters.aspect || filters.label || ["beside", "unasked"].includes(filters.only);
    const places = [...found.slice(0, 3), ...(used ?? (forVerdict ? relevant : []))];
    stretches = excerpts(characters, places.length ? places : [{ start: 0, end: WHOLE_UP_TO - 2 * CONTEXT }]);
  }
  const shown = open ? text.marks : relevantMarks(text, { aspect: filters.aspect });
  const marks = [...relevant, ...shown, ...found];
  const quote = element("blockquote", { dir: "auto" });
  for (const stretch of stretches) {
    if (stretch.start > 0) quote.append(quote.firstChild ? " … " : "… ");
    for (const piece of highlighted(characters, marks, stretch)) quote.append(piece);
  }
  if (stretches.at(-1).end < characters.length) quote.append(" …");
  return quote;
}

function verdictChips(text) {
  const chips = [...currentVerdicts(text)].map(([aspect, label]) =>
    element("span", { className: "verdict" }, element("i", { className: `key ${tones.get(label)}` }), `${aspect}: ${label}`),
  );
  return chips.length ? chips : [element("span", { className: "verdict" }, "no aspect")];
}

/** `name` finds the control again after the review is redrawn. */
function menu(name, options, value, onchange) {
  const control = element("select", { name, onchange: () => onchange(control.value) });
  control.append(...options.map(([key, title]) => new Option(title, key, false, key === value)));
  return control;
}

function askForAspect() {
  const name = prompt("The aspect’s name, in a few words:")?.trim().slice(0, 100) ?? "";
  if (!/[\p{L}\p{N}]/u.test(name)) return null;
  return knownAspects().find((known) => aspectKey(known) === aspectKey(name)) ?? name;
}

/** A menu for each verdict, and one to add an aspect. An added aspect counts once it has a label. */
function verdictEditor(text, index, redraw) {
  const verdicts = currentVerdicts(text);
  const labels = [...about.labels.map((label) => [label, label]), [NOT_MENTIONED, "not mentioned"]];
  const labelMenu = (aspect, options, value) => {
    const choose = (label) => {
      const latest = currentVerdicts(text);
      if (label === NOT_MENTIONED) latest.delete(aspect);
      else latest.set(aspect, label);
      correct(text, latest);
      redraw(`${index} label ${aspect}`, `${index} add`);
    };
    return element("label", {}, aspect, menu(`${index} label ${aspect}`, options, value, choose));
  };
  const missing = knownAspects().filter((aspect) => !verdicts.has(aspect));
  const additions = [["", "choose…"], ...missing.map((name) => [name, name]), [ANOTHER_ASPECT, "another name…"]];
  const pending = element("span", {});
  const add = (choice) => {
    const aspect = choice === ANOTHER_ASPECT ? askForAspect() : choice;
    pending.replaceChildren(aspect ? labelMenu(aspect, [["", "choose a label…"], ...labels], "") : "");
  };
  return element(
    "div",
    { className: "editor" },
    ...[...verdicts].map(([aspect, label]) => labelMenu(aspect, labels, label)),
    element("label", {}, "Add a missed aspect", menu(`${index} add`, additions, "", add)),
    pending,
  );
}

function textView(review, index, filters, open, redraw) {
  const text = review.texts[index];
  const name = `${index} confirm`;
  const toggle = () => {
    correct(text, isChecked(text) ? null : modelVerdicts(text));
    redraw(name);
  };
  return element(
    "div",
    { className: "text" },
    textColumns.length > 1 && element("small", {}, text.column),
    quotation(review, index, filters, open),
    element(
      "div",
      { className: "verdicts" },
      ...(open ? [verdictEditor(text, index, redraw)] : verdictChips(text)),
      isChecked(text) && element("b", { className: "checked" }, "✓ checked"),
      element("button", { name, className: "confirm", onclick: toggle }, isChecked(text) ? "Undo" : "Confirm"),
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
  return shown.filter(Boolean).map((fact) => element("bdi", {}, fact));
}

function reviewView(review, filters) {
  const article = element("article", {});
  article.dataset.row = review.number;
  let open = false;
  /** The keyboard's focus goes to the first control with one of these names. */
  function redraw(...names) {
    const toggle = () => {
      open = !open;
      redraw("open");
    };
    const opener = element("button", { name: "open", ariaExpanded: open, onclick: toggle }, open ? "Close" : "Open and correct");
    article.replaceChildren(
      element("div", { className: "facts" }, element("p", { className: "note" }, ...facts(review)), !review.note && opener),
      ...review.texts.map((_, index) => textView(review, index, filters, open, redraw)),
    );
    for (const name of names) {
      const control = [...article.querySelectorAll("[name]")].find((it) => it.name === name);
      if (control) return control.focus({ preventScroll: true });
    }
  }
  redraw();
  return article;
}
