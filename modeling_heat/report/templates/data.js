// The page's data, and small tools. These scripts are joined into one module, in the order that report.html gives.

const byId = (id) => document.getElementById(id);
const formatted = (count) => count.toLocaleString("en");
const reviewCount = (count) => `${formatted(count)} review${count === 1 ? "" : "s"}`;

/** Strings among the children become text, never markup. */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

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

class JudgedText {
  #marks;

  constructor([column, text, verdicts, marks]) {
    this.column = named(column);
    this.text = text;
    this.verdicts = records(verdicts, 3, (aspect, label, certainty) => ({ aspect: named(aspect), label: named(label), certainty }));
    this.#marks = marks;
  }

  /** Offsets count code points, as Python's do. A mark's aspect is null where it falls under none. */
  get marks() {
    return records(this.#marks, 5, (kind, aspect, label, start, end) => ({
      kind: named(kind), aspect: named(aspect), label: named(label), start, end,
    }));
  }
}

/** `criticised` holds the aspects of its negative opinions, with null for those under none. */
function readReview([number, id, group, day, rating, note, criticised, entries]) {
  const texts = entries.map((entry) => new JudgedText(entry));
  const searchable = [id ?? "", ...texts.map(({ text }) => text)].join("\n").toLowerCase();
  const verdicts = [].concat(...texts.map((text) => text.verdicts));
  return { number, id, group, day, rating, note, criticised: criticised.map(named), texts, searchable, verdicts };
}

function readPhrase([key, words, hits]) {
  const places = hits.map(([review, text, start, end]) => ({ review, text, start, end }));
  return [key, { words, places, reviews: new Set(places.map((place) => place.review)) }];
}

const data = await unpacked(byId("data").textContent);
const about = data.about;
const reviews = data.reviews.map(readReview);
const phrases = new Map(about.phrases.map(readPhrase));
const tones = new Map(about.tones);
const textColumns = [...new Set(reviews.flatMap((review) => review.texts.map((text) => text.column)))];
