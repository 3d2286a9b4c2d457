// Which reviews are most worth checking: those that the model is least sure of, spread over aspects and labels.

const MOST_TO_CHECK = 300;
const LONG_TO_CHECK = 1000; // characters

/** Queues of reviews, least certain first: one for each aspect and label, and one for reviews with no aspect. */
function doubtQueues() {
  const byAspect = new Map();
  for (const review of reviews.filter(({ note }) => !note)) {
    const penalty = review.searchable.length > LONG_TO_CHECK ? 100 : 0;
    const missed = { certainty: !review.verdicts.length && criticised(review).length ? 0 : 100 };
    for (const { aspect, label, certainty } of review.verdicts.length ? review.verdicts : [missed]) {
      if (!byAspect.has(aspect)) byAspect.set(aspect, new Map());
      const byLabel = byAspect.get(aspect);
      if (!byLabel.has(label)) byLabel.set(label, []);
      byLabel.get(label).push({ review, rank: certainty + penalty });
    }
  }
  const queues = [...byAspect.values()].flatMap((byLabel) => [...byLabel.values()]);
  return queues.map((queue) => queue.sort((a, b) => a.rank - b.rank).map(({ review }) => review));
}

/** One review from each queue in turn, and no text twice. Gives each review's place in the list. */
function chooseWorthChecking() {
  const queues = doubtQueues();
  const chosen = new Map();
  const wanted = Math.min(MOST_TO_CHECK, Math.ceil(reviews.length / 2));
  for (let turn = 0; chosen.size < wanted && queues.some((queue) => queue[turn]); turn++) {
    for (const review of queues.map((queue) => queue[turn]).filter(Boolean)) {
      const words = review.texts.map(keyOf).join("\n");
      if (!chosen.has(words)) chosen.set(words, review);
    }
  }
  return new Map([...chosen.values()].slice(0, wanted).map((review, place) => [review, place]));
}

let chosenToCheck;
const worthChecking = () => (chosenToCheck ??= chooseWorthChecking());
