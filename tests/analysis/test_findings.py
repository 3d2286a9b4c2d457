import tracemalloc
from collections import Counter
from datetime import date, timedelta
from random import Random

import numpy as np
import pytest
from scipy.stats import binomtest, fisher_exact

from modeling_heat.analysis import sample
from modeling_heat.analysis.phrases import Topic
from modeling_heat.analysis.review import Review
from modeling_heat.analysis.significance import ALPHA, wilson_interval
from modeling_heat.analysis.summary import Columns, Tally

from .reviews import ASPECTS, COLUMNS, LABELS, judged, rows_with, tallied, tent_reviews

COMPLAINT = judged("The door is awful.", ("zips", "door", "awful", "negative"))
PRAISE = judged("The door is great.", ("zips", "door", "great", "positive"))


def sentences(tally, kind):
    return [str(finding) for finding in tally.findings.sentences if finding.kind == kind]


def phrases(tally, aspect, label="negative", kind="phrase"):
    return {phrase.words: phrase.reviews for phrase in tally.findings.phrases.get(Topic(kind, aspect, label), [])}


def numbered(texts):
    return [Review(number, [text]) for number, text in enumerate(texts, 1)]


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_rise_bad_shop_and_costly_aspect_are_found(seed):
    reviews = tent_reviews(600, seed)
    tally = tallied(reviews)
    zips, delivery, poles = (rows_with(reviews, aspect, "negative") for aspect in ("zips", "delivery", "poles"))

    cost, ranking, _ = sentences(tally, "fix")
    assert cost.startswith(f"Fix poles first: the {len(poles)} reviews") and "association" in cost
    assert [(cost.aspect, cost.low < 2 < cost.high) for cost in tally.findings.costs if cost.clear] == [("poles", True)]
    assert f"Most complained of: price ({len(rows_with(reviews, 'price', 'negative'))}), zips ({len(zips)})" in ranking

    (change,) = sentences(tally, "changed")
    late = {review.number for review in reviews if review.day.month >= 9}
    assert change.startswith(f"Complaints of zips rose from Sep 2025 on: {len(zips & late)} of {len(late)} reviews")
    assert f"against {len(zips - late)} of {600 - len(late)} reviews" in change

    (where,) = sentences(tally, "where")
    assert where.startswith(f"Quay (shop) stands out: {len(delivery & set(range(15)))} of 14 reviews")
    assert "complain of delivery" in where
    assert tally.summary.findings[0] == cost and tally.summary.findings[-1] == where


def test_shuffled_dates_groups_and_ratings_seldom_give_a_finding():
    reviews, alarms = tent_reviews(400), 0
    for seed in range(20):
        random = Random(seed)
        dealt = [random.sample([getattr(r, field) for r in reviews], 400) for field in ("day", "group", "rating")]
        tally = tallied(
            review._replace(day=day, group=group, rating=rating)
            for review, day, group, rating in zip(reviews, *dealt, strict=True)
        )
        alarms += sum(sentence.startswith("Nothing stands out") for sentence in tally.summary.findings) < 3
    assert alarms <= 2


def test_costs_are_those_of_least_squares_over_all_aspects():
    reviews = tent_reviews(500)
    verdicts = [(aspect, label) for label in ("negative", "positive") for aspect in ASPECTS]
    having = [rows_with(reviews, *verdict) for verdict in verdicts]
    design = [[review.number in rows for rows in having] + [1] for review in reviews]
    weights = np.linalg.lstsq(np.array(design, float), [review.rating for review in reviews])[0]
    found = {cost.aspect: -cost.stars for cost in tallied(reviews).findings.costs}
    assert found == pytest.approx(dict(zip(ASPECTS, weights, strict=False)))


def test_aspects_that_always_come_together_get_no_cost_of_their_own():
    both = judged("Bad door, bad frame.", ("zips", "door", "Bad", "negative"), ("poles", "frame", "bad", "negative"))
    reviews = [
        Review(n, [both if n % 2 else judged("Fine.")], rating=5 - 3 * (n % 2) - (n % 3 == 0)) for n in range(80)
    ]
    assert sentences(tallied(reviews), "fix")[0].startswith("Nothing stands out in the ratings")


@pytest.mark.parametrize("complaints", range(8, 16))
def test_a_group_stands_out_just_when_fishers_test_survives_correction(complaints):
    reviews = [Review(n, [COMPLAINT if n < complaints else PRAISE], group="A") for n in range(30)]
    reviews += [Review(30 + n, [COMPLAINT if n < 10 else PRAISE], group="B") for n in range(100)]
    p_value = 2 * fisher_exact([[complaints, 30 - complaints], [10, 90]], alternative="greater").pvalue
    comparisons = 2 * 2  # groups, times zips and any aspect
    assert list(tallied(reviews).findings.standouts) == (["A"] if p_value * comparisons <= ALPHA else [])


def test_a_small_group_is_found_among_thousands():
    assert list(tallied(tent_reviews(4000, shops=1500)).findings.standouts) == ["Quay"]


@pytest.mark.parametrize(
    ("months", "expected"),
    [(range(1, 5), "fell from May 2025 on"), ([6], "rose for a time, in Jun 2025"), ([12], "rose from Dec 2025 on")],
)
def test_falls_and_bursts(months, expected):
    days = [date(2025, 1, 1) + timedelta(n // 2) for n in range(730)]
    reviews = [
        Review(n, [PRAISE if n % (2 if d.month in months else 15) else COMPLAINT], day=d) for n, d in enumerate(days)
    ]
    (sentence,) = sentences(tallied(reviews), "changed")
    assert expected in sentence


def test_more_reviews_are_not_a_rise():
    days = [date(2025, month, 1 + n % 28) for month in range(1, 13) for n in range(month * 20)]
    reviews = [Review(n, [PRAISE if n % 4 else COMPLAINT], day=day) for n, day in enumerate(days)]
    assert not tallied(reviews).findings.changes


@pytest.mark.parametrize(
    "strays", [[date(1970, 1, 1)], [date(2015, 6, 1), date(2035, 6, 1)], [date(1970, 1, 1)] * 40, [date(2024, 6, 1)]]
)
def test_stray_dates_leave_the_trend_as_it_was(strays):
    reviews = tent_reviews(600)
    extra = [Review(601 + index, [COMPLAINT], day=day) for index, day in enumerate(strays)]
    clean, strayed = tallied(reviews), tallied(reviews + extra)
    assert strayed.findings.timeline == clean.findings.timeline._replace(strays=len(strays))
    assert sentences(strayed, "changed") == sentences(clean, "changed")


@pytest.mark.parametrize(("count", "unit"), [(30, "quarter"), (150, "quarter"), (600, "month")])
def test_periods_are_long_enough_for_the_reviews(count, unit):
    timeline = tallied(tent_reviews(count)).findings.timeline
    assert timeline.unit == unit and sum(period.counts.reviews for period in timeline.periods) == count


def test_variants_of_a_phrase_are_merged_and_the_aspects_name_is_not_repeated():
    said = [
        ("The battery drains overnight.", "battery", "drains overnight"),
        ("Battery drains overnight!", "Battery", "drains overnight"),
        ("My batteries drained overnight", "batteries", "drained overnight"),
        ("It keeps draining overnight at home", None, "keeps draining overnight at home"),
        ("The charger doesn't work.", "charger", "doesn't work"),
        ("charger does not work", "charger", "does not work"),
        ("The charger won’t work", "charger", "won’t work"),
        ("The cable doesn't work.", "cable", "doesn't work"),
        ("Oh, the battery.", "battery", "battery"),
        ("The battery? Not for me", "battery", "Not"),
    ]
    tally = tallied(numbered(judged(text, ("battery", *words, "negative")) for text, *words in said), ["battery"])
    assert phrases(tally, "battery") == {"drains overnight": 4, "charger won’t work": 3, "cable doesn't work": 1}
    assert "Complaints of battery: “drains overnight” (4), “charger won’t work” (3)." in tally.summary.findings


def test_a_complaint_beside_praise_or_under_no_aspect_is_kept_apart_from_the_verdicts():
    text = judged(
        "The door is great, the toggle snapped and the manual is wrong.",
        ("zips", "door", "great", "positive"),
        ("zips", "toggle", "snapped", "negative"),
        (None, "manual", "wrong", "negative"),
    )
    summary = tallied(numbered([text] * 3)).summary
    assert summary.counts["zips"] == Counter(positive=3)
    assert "Further reviews hold a complaint beside praise: zips (3)." in summary.findings
    assert "Complaints of zips: “toggle snapped” (3)." in summary.findings
    unasked = "Complaints under none of the aspects: 3 reviews, such as “manual is wrong” (3). They name “manual” (3)."
    assert unasked in summary.findings


def test_without_opinions_phrases_come_from_terms_and_evidence():
    results = [result | {"opinions": []} for result in COMPLAINT.results]
    tally = tallied(numbered([COMPLAINT._replace(results=results, opinions=[])] * 2))
    assert phrases(tally, "zips") == {"door is awful": 2} and phrases(tally, "zips", kind="term") == {"door": 2}


def test_a_review_with_several_texts_counts_once():
    tally = tallied([Review(1, [COMPLAINT, COMPLAINT]), Review(2, [COMPLAINT, PRAISE]), Review(3, [], "empty")])
    summary = tally.summary
    assert (summary.rows, summary.judged, summary.mentions["zips"]) == (3, 2, 2)
    assert summary.counts["zips"] == Counter(negative=2, positive=1) and phrases(tally, "zips") == {"door is awful": 2}


@pytest.mark.parametrize("texts", [[], [judged("Hello.")], [PRAISE] * 3])
def test_a_tiny_file_gets_no_padding(texts):
    reviews = [review._replace(day=date(2025, 1, 1), group="A", rating=5) for review in numbered(texts)]
    findings = tallied(reviews).summary.findings
    assert all(sentence.startswith(("Nothing stands out", "Praise of zips")) for sentence in findings)


def test_a_model_without_a_negative_label_has_mentions_counted():
    texts = [judged("The door is fine.", ("zips", "door", "fine", "ok"))] * 2
    (finding,) = tallied(numbered(texts), labels=["ok", "urgent"], columns=Columns()).summary.findings
    assert finding.startswith("Most mentioned") and finding.endswith("zips (2), in 2 reviews.")


def test_past_the_limit_memory_stops_growing_and_counts_stay_exact(monkeypatch):
    monkeypatch.setattr(sample, "MAX_REVIEWS", 220)
    monkeypatch.setattr(sample, "SAMPLED_REVIEWS", 200)
    tally, used = Tally(ASPECTS, LABELS, COLUMNS), []
    tracemalloc.start()
    for number in range(1, 1601):
        text = judged(f"Part{number} is awful.", ("zips", f"Part{number}", "awful", "negative"))
        tally.add(Review(number, [text if number % 2 else COMPLAINT]))
        if number % 800 == 0:
            used.append(tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, "*/modeling_heat/*")]))
    tracemalloc.stop()
    growth = [stat for stat in used[1].compare_to(used[0], "filename") if "wording" not in str(stat.traceback)]
    assert sum(stat.size_diff for stat in growth) < 20_000  # the cache of stems has a limit of its own
    assert phrases(tally, "zips")["door is awful"] == 800
    early = sum(review.number <= 800 for review in tally.sample.kept)
    assert len(tally.sample.kept) == 200 and binomtest(early, 200).pvalue > 0.01


def test_long_reviews_are_sampled_by_their_characters(monkeypatch):
    monkeypatch.setattr(sample, "MAX_CHARACTERS", 10 * len(PRAISE.text))
    tally = tallied(numbered([PRAISE] * 50))
    assert len(tally.sample.kept) == 10 and not tally.sample.whole


@pytest.mark.parametrize(("count", "total"), [(0, 5), (3, 10), (999, 1000)])
def test_intervals_match_scipy(count, total):
    expected = binomtest(count, total).proportion_ci(method="wilson")
    assert wilson_interval(count, total) == pytest.approx(tuple(expected), abs=1e-4)
