// The list of reviews and its controls, kept in step with the address.

const AT_FIRST = 50; // reviews drawn, so that a filter answers at once
const AT_A_TIME = 250;
const IN_PRINT = 1000;
const form = byId("filters");
const section = byId("reviews");
const linkedFilters = (link) => readAddress(link.getAttribute("href"));

/** The full count of each selection that the page links to, which a sample alone could only estimate. */
const fullCounts = new Map();
for (const link of reviews.length < about.rows ? document.querySelectorAll("a[data-count]") : []) {
  fullCounts.set(addressOf(linkedFilters(link)), Number(link.dataset.count));
}

let filters = {};
let selection = [];

function fillMenus() {
  const distinct = (field) => [...new Set(reviews.map((review) => review[field]))].filter((value) => value !== null);
  const values = {
    theme: [...themes.keys()],
    aspect: about.aspects,
    label: about.labels,
    group: distinct("group").sort(new Intl.Collator("en", { numeric: true }).compare),
    period: about.periods.map(([range]) => range),
    rating: distinct("rating").sort((a, b) => a - b),
    only: [...KINDS.keys()].filter((kind) => KINDS.get(kind).offered),
  };
  for (const control of form.querySelectorAll("select")) {
    const options = values[control.name].map((value) => new Option(describe(control.name, value), value));
    control.append(new Option("all", ""), ...options);
  }
}

function showControls() {
  form.querySelectorAll("option.passing").forEach((option) => option.remove());
  for (const control of form.elements) {
    const value = filters[control.name] ?? "";
    if (control.value !== value) control.value = value;
    if (control.options && control.selectedIndex < 0) {
      control.append(element("option", { value, selected: true, className: "passing" }, describe(control.name, value)));
    }
  }
  const chips = Object.entries(filters).map(([name, value]) => {
    const title = describe(name, value);
    const remove = () => {
      go({ ...filters, [name]: "" });
      section.focus({ preventScroll: true });
    };
    return element("button", { className: "chip", dir: "auto", ariaLabel: `Remove the filter: ${title}`, onclick: remove }, title);
  });
  byId("chips").replaceChildren(...chips);
  byId("clear").hidden = !chips.length;
  section.classList.toggle("filtered", chips.length > 0);
}

function countInWords() {
  const count = selection.length;
  if (reviews.length === about.rows || ["check", "checked", "changed"].includes(filters.only)) return counted(count, "review");
  const exact = fullCounts.get(addressOf(filters));
  if (exact !== undefined) return `${formatted(count)} of ${counted(exact, "review")}`;
  if (!count) return "0 reviews in the sample";
  const estimate = Number(((count * about.rows) / reviews.length).toPrecision(2));
  return `${formatted(count)} of about ${counted(Math.max(count, estimate), "review")}`;
}

function showMore(count) {
  const list = byId("list");
  const next = selection.slice(list.childElementCount, list.childElementCount + count);
  const articles = next.map((review) => reviewView(review, filters));
  list.append(...articles);
  byId("more").hidden = list.childElementCount === selection.length;
  byId("more").textContent = `Show more (${formatted(selection.length - list.childElementCount)} left)`;
  return articles;
}

function show(count = AT_FIRST) {
  filters = readAddress(location.hash);
  selection = select(filters);
  showControls();
  byId("shown").textContent = countInWords();
  byId("download-selection").disabled = !selection.length;
  byId("list").replaceChildren();
  showMore(count);
}

/** Select other reviews, and show them from their start. */
function go(wanted, { replace = false } = {}) {
  const address = addressOf(wanted);
  rememberPlace();
  if (address !== addressOf(filters)) history[replace ? "replaceState" : "pushState"](null, "", location.href.split("#")[0] + address);
  opened.clear();
  show();
  section.scrollIntoView();
}

/** Draw the page for its address, and go to where the reader was at that address. */
function arrive() {
  const place = history.state;
  reopen(place);
  show(Math.max(AT_FIRST, place?.listed ?? 0));
  if (place) returnTo(place);
  else if (Object.keys(filters).length) section.scrollIntoView();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  link.focus({ preventScroll: true }); // not every browser does so on a click, and Back returns to it
  const target = link.closest("nav") ? document.querySelector(link.hash) : section;
  if (link.closest("nav")) target.scrollIntoView();
  else go(linkedFilters(link));
  target.focus({ preventScroll: true });
});
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target: { name, value } }) => {
  const stillTyping = name === "search" && Boolean(filters.search && value);
  go({ ...filters, [name]: value }, { replace: stillTyping });
});
byId("clear").onclick = () => {
  go({});
  section.focus({ preventScroll: true });
};
byId("more").onclick = () => showMore(AT_A_TIME)[0].querySelector("button")?.focus();
byId("print-summary").onclick = () => {
  document.body.classList.add("summary-only");
  print();
};
addEventListener("afterprint", () => document.body.classList.remove("summary-only"));
addEventListener("beforeprint", () => {
  if (Object.keys(filters).length) showMore(Math.max(0, IN_PRINT - byId("list").childElementCount));
});
addEventListener("popstate", arrive);

/** Say so above each table or chart that is wider than the window. */
function noteOverflow(box) {
  box.previousElementSibling.hidden = box.scrollWidth <= box.clientWidth + 1;
}
const boxes = document.querySelectorAll(".scroll");
boxes.forEach(noteOverflow);
addEventListener("resize", () => boxes.forEach(noteOverflow));

store.open(() => {
  showWork();
  redrawCorrected();
});
fillMenus();
arrive();
document.body.dataset.ready = "true";
