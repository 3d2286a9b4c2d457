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

/** Offsets count code points, as Python's do. A mark's aspect is null where it falls under none. */
function readText([column, text, verdicts, marks]) {
  return {
    column,
    text,
    verdicts: verdicts.map(([aspect, label, certainty]) => ({ aspect, label, certainty })),
    marks: marks.map(([kind, aspect, label, start, end]) => ({ kind, aspect, label, start, end })),
  };
}

function readReview([number, id, group, day, rating, note, entries]) {
  const texts = entries.map(readText);
  const searchable = [id ?? "", ...texts.map(({ text }) => text)].join("\n").toLowerCase();
  return { number, id, group, day, rating, note, texts, searchable, verdicts: texts.flatMap((text) => text.verdicts) };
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
const severalColumns = new Set(reviews.flatMap((review) => review.texts.map((text) => text.column))).size > 1;
