// Which reviews an address selects. The controls and the list are drawn from the address.

const searchWords = (search) => search?.toLowerCase().split(/\s+/).filter(Boolean) ?? [];
const shownGroups = new Set(about.shownGroups);

function hasVerdict(review, { aspect, label }) {
  return review.verdicts.some((it) => (!aspect || it.aspect === aspect) && (!label || it.label === label));
}

function complainsBesidePraise(review, filters) {
  const wanted = (aspect) => aspect !== null && (!filters.aspect || aspect === filters.aspect);
  return criticised(review).some((aspect) => wanted(aspect) && !hasVerdict(review, { aspect, label: COMPLAINT }));
}

function inPeriod(review, period) {
  const [first, last] = period.split("..");
  return review.day !== null && review.day >= first && review.day <= last;
}

/** The values of `only`. Those that are `offered` are always in its menu. */
const KINDS = new Map([
  ["check", { offered: true, title: "worth checking", test: (review) => worthChecking().has(review) }],
  ["checked", { offered: true, title: "checked by you", test: (review) => review.texts.some(isChecked) }],
  ["changed", { offered: true, title: "changed by you", test: (review) => review.texts.some((text) => changedRows(text).length) }],
  ["beside", { offered: true, title: "complaint beside praise", test: complainsBesidePraise }],
  ["unasked", { offered: true, title: "complaint under no aspect", test: (review) => criticised(review).includes(null) }],
  ["silent", { offered: true, title: "no aspect", test: (review) => !review.note && !review.verdicts.length }],
  ["any", { title: "with an aspect", test: (review) => review.verdicts.length > 0 }],
  ["judged", { title: "judged", test: (review) => !review.note }],
  ["dated", { title: "with a date", test: (review) => !review.note && review.day !== null }],
  ["undated", { title: "without a date", test: (review) => !review.note && review.day === null }],
]);

/** Each filter's test of a review. It gets the filter's value, and all the filters. */
const TESTS = {
  theme: (review, id) => review.statements.some(({ theme }) => theme === id),
  aspect: (review, _, filters) => hasVerdict(review, filters),
  label: (review, _, filters) => hasVerdict(review, filters),
  group: (review, group) => review.group === group,
  not_group: (review, group) => review.group !== group,
  among: (review) => !shownGroups.has(review.group),
  period: inPeriod,
  not_period: (review, period) => !inPeriod(review, period),
  rating: (review, rating) => review.rating === Number(rating),
  note: (review, note) => review.note === note,
  only: (review, kind, filters) => KINDS.get(kind)?.test(review, filters),
  search: (review, search) => searchWords(search).every((word) => review.searchable.includes(word)),
};

function readAddress(hash) {
  const given = new URLSearchParams(hash.slice(1));
  return Object.fromEntries(Object.keys(TESTS).map((name) => [name, given.get(name)]).filter(([, value]) => value));
}

/** One spelling for each selection. */
function addressOf(filters) {
  const names = Object.keys(TESTS).filter((name) => filters[name]);
  return `#${new URLSearchParams(names.map((name) => [name, filters[name]]))}`;
}

function select(filters) {
  const active = Object.entries(filters);
  const found = reviews.filter((review) => active.every(([name, value]) => TESTS[name](review, value, filters)));
  return filters.only === "check" ? found.sort((a, b) => worthChecking().get(a) - worthChecking().get(b)) : found;
}

function describe(name, value) {
  const period = () => new Map(about.periods).get(value) ?? value.replace("..", " to ");
  switch (name) {
    case "period": return period();
    case "not_period": return `not ${period()}`;
    case "not_group": return `not ${value}`;
    case "among": return "the smaller groups";
    case "rating": return `rated ${value}`;
    case "theme": return themes.has(value) ? `${themes.get(value).kind}: “${themes.get(value).title}”` : `theme ${value}`;
    case "search": return `contains “${value}”`;
    case "only": return KINDS.get(value)?.title ?? value;
    default: return value;
  }
}
