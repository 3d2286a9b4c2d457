// A text with its highlights: whole, or only the places that it is listed for.

const WHOLE_UP_TO = 450; // characters; a longer text shows only the places that it is listed for, until opened
const CONTEXT = 110; // characters on each side of such a place
const UNDRAWN_BREAK = /([\v\f\x1c-\x1f\x85\u2028\u2029]|\r(?!\n))/; // line ends that a browser may draw as nothing

/** The marks for which the filters list a text. */
function relevantMarks(text, filters) {
  const complaints = ["beside", "unasked"].includes(filters.only);
  const label = complaints ? COMPLAINT : filters.label;
  const aspect = filters.only === "unasked" ? null : filters.aspect;
  return text.marks.filter((it) => (aspect === undefined || it.aspect === aspect) && (!label || it.label === label));
}

function searchMarks({ text }, search) {
  const longestFirst = searchWords(search).sort((a, b) => b.length - a.length);
  const literal = longestFirst.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|");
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

function withBreaks(words) {
  return words.split(UNDRAWN_BREAK).map((part, index) => (index % 2 ? element("span", { className: "break" }, part) : part));
}

/** A stretch of text in pieces. A piece carries every mark that covers it. */
function highlighted(characters, marks, { start, end }) {
  const within = marks.filter((mark) => mark.start < end && mark.end > start);
  const inner = within.flatMap((mark) => [mark.start, mark.end]).filter((edge) => edge > start && edge < end);
  const edges = [...new Set([start, ...inner, end])].sort((a, b) => a - b);
  return edges.slice(1).flatMap((to, index) => {
    const words = withBreaks(characters.slice(edges[index], to).join(""));
    const covering = within.filter((mark) => mark.start < to && mark.end >= to);
    if (!covering.length) return words;
    const evidence = covering.find((mark) => mark.kind === "evidence");
    const classes = new Set([...covering.map((mark) => mark.kind), evidence ? tones.get(evidence.label) : ""]);
    const titles = covering.filter((mark) => mark.label).map((mark) => `${mark.aspect ?? "no aspect"}: ${mark.label}`);
    return element("mark", { className: [...classes].join(" "), title: [...new Set(titles)].join(", ") }, ...words);
  });
}

/** Under a theme, only its statement is marked, so that it stands out. */
function quotation(text, filters, whole) {
  const characters = [...text.text];
  const found = searchMarks(text, filters.search);
  const stated = text.statements.filter(({ theme }) => theme === filters.theme);
  const forVerdict = filters.aspect || filters.label || ["beside", "unasked"].includes(filters.only);
  const relevant = forVerdict ? relevantMarks(text, filters) : [];
  let stretches = [{ start: 0, end: characters.length }];
  if (!whole && characters.length > WHOLE_UP_TO) {
    const places = [...found.slice(0, 3), ...(filters.theme ? stated : relevant)];
    stretches = excerpts(characters, places.length ? places : [{ start: 0, end: WHOLE_UP_TO - 2 * CONTEXT }]);
  }
  const others = whole ? text.marks : filters.theme ? [] : relevantMarks(text, { aspect: filters.aspect });
  const marks = [...stated, ...relevant, ...others, ...found];
  const quote = element("blockquote", { dir: "auto" });
  for (const stretch of stretches) {
    if (stretch.start > 0) quote.append(quote.firstChild ? " … " : "… ");
    for (const piece of highlighted(characters, marks, stretch)) quote.append(piece);
  }
  if (stretches.at(-1).end < characters.length) quote.append(" …");
  return quote;
}
