// The reader's place: kept with each entry of the browser's history, so that Back and a reload return to it.

const PAUSE = 350; // milliseconds of rest before the place is saved, as browsers limit how often it may be
const disclosures = [...document.querySelectorAll("details")];
const fixedControls = [...document.querySelectorAll("a, button, input, select, summary, [tabindex]")];

function rememberPlace() {
  const focused = document.activeElement;
  const row = focused.closest("article")?.dataset.row;
  const place = {
    scrolled: scrollY,
    listed: byId("list").childElementCount,
    opened: [...opened],
    disclosed: disclosures.map((it) => it.open),
    focus: row ? { row, name: focused.name } : { index: fixedControls.indexOf(focused) },
  };
  history.replaceState(place, "");
}

function reopen(place) {
  opened.clear();
  place?.opened.forEach((part) => opened.add(part));
  if (place) disclosures.forEach((it, index) => (it.open = place.disclosed[index]));
}

function returnTo({ scrolled, focus }) {
  const article = [...byId("list").children].find((it) => it.dataset.row === focus.row);
  if (article) focusControl(article, focus.name ?? "");
  else fixedControls[focus.index]?.focus({ preventScroll: true });
  scrollTo(0, scrolled);
}

let resting;
for (const event of ["scroll", "focusin"]) {
  addEventListener(event, () => {
    clearTimeout(resting);
    resting = setTimeout(rememberPlace, PAUSE);
  });
}
addEventListener("beforeunload", rememberPlace);
history.scrollRestoration = "manual";
