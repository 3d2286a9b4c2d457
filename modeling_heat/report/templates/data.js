// The page's data, and small tools. These scripts are joined into one module, in the order that page.html gives.

const COMPLAINT = "negative";
const byId = (id) => document.getElementById(id);
const formatted = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${formatted(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Strings among the children become text, never markup. */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

/** `name` finds the button again after its review is redrawn. */
const button = (name, title, onclick, properties) => element("button", { name, onclick, ...properties }, title);

async function unpacked(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Read a flat list, `width` numbers at a time. */
function records(numbers, width, read) {
  const found = [];
  for (let index = 0; index < numbers.length; index += width) found.push(read(...numbers.slice(index, index + width)));
  return found;
}

const named = (code) => about.names[code];

/** One cell of a review. Offsets count code points, as Python's do. */
class JudgedText {
  #marks;

  constructor([column, text, verdicts, marks, statements]) {
    this.column = named(column);
    this.text = text;
    this.verdicts = records(verdicts, 3, (aspect, label, certainty) => ({ aspect: named(aspect), label: named(label), certainty }));
    this.statements = records(statements, 3, (theme, start, end) => ({ kind: "statement", theme: String(theme), start, end }))
      .filter(({ theme }) => themes.has(theme));
    this.#marks = marks;
  }

  /** A mark's aspect is null where it falls under none. */
  get marks() {
    return records(this.#marks, 5, (kind, aspect, label, start, end) => ({
      kind: named(kind), aspect: named(aspect), label: named(label), start, end,
    }));
  }
}

function readReview([number, id, group, day, rating, note, cells, entries]) {
  const texts = entries.map((entry) => new JudgedText(entry));
  const searchable = [id ?? "", ...texts.map(({ text }) => text)].join("\n").toLowerCase();
  const verdicts = [].concat(...texts.map((text) => text.verdicts));
  const statements = [].concat(...texts.map((text) => text.statements));
  const otherCells = cells.map(([column, cell]) => [named(column), cell]);
  return { number, id, group, day, rating, note, otherCells, texts, searchable, verdicts, statements };
}

/** The aspects of a review's negative words, with null for those under none. */
const criticised = (review) =>
  (review.criticised ??= review.texts.flatMap((text) => text.marks.filter((it) => it.label === COMPLAINT).map((it) => it.aspect)));

const data = await unpacked(byId("data").textContent);
const about = data.about;
const themes = new Map(about.themes.map(([id, kind, title]) => [id, { kind, title }]));
const reviews = data.reviews.map(readReview);
const tones = new Map(about.tones);
const textColumns = [...new Set(reviews.flatMap((review) => review.texts.map((text) => text.column)))];
