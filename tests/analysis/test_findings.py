import json
import re
import tracemalloc
from collections import Counter
from datetime import date, timedelta
from random import Random

import numpy as np
import pytest
from scipy.stats import binomtest, fisher_exact, norm, t

from modeling_heat.analysis import sample
from modeling_heat.analysis.review import Review
from modeling_heat.analysis.significance import ALPHA, wilson_interval
from modeling_heat.analysis.summary import Columns, Tally

from .reviews import ASPECTS, COLUMNS, LABELS, judged, rows_with, tallied, tent_reviews, theme_index

COMPLAINT = judged("The door is awful.", ("zips", "door", "awful", "negative"))
PRAISE = judged("The door is great.", ("zips", "door", "great", "positive"))


def sentences(tally, kind):
    return [str(finding) for finding in tally.findings.sentences if finding.kind == kind]


def numbered(texts):
    return [Review(number, [text]) for number, text in enumerate(texts, 1)]


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_rise_bad_shop_and_costly_aspect_are_found(seed):
    reviews = tent_reviews(600, seed)
    tally = tallied(reviews)
    zips, delivery, poles = (rows_with(reviews, aspect, "negative") for aspect in ("zips", "delivery", "poles"))

    ranking, _, cost = sentences(tally, "aspects")
    assert re.fullmatch(rf"Costs the rating most: poles \(\d.\d stars in each of {len(poles)} reviews\).", cost)
    clear = {aspect: cost.low < 2 < cost.high for aspect, cost in tally.findings.tests.costs.items() if cost.clear}
    assert clear == {"poles": True}
    assert f"Most complained of: price ({len(rows_with(reviews, 'price', 'negative'))}), zips ({len(zips)})" in ranking

    (change,) = sentences(tally, "changed")
    late = {review.number for review in reviews if review.day.month >= 9}
    assert change.startswith("Rising since Sep 2025: complaints of zips")
    assert re.findall(r"(\d+) of (\d+)", change) == [
        (str(len(zips & late)), str(len(late))),
        (str(len(zips - late)), str(600 - len(late))),
    ]

    (where,) = sentences(tally, "where")
    assert where.startswith("Quay (shop) stands out: complaints of delivery")
    assert f"({len(delivery & set(range(15)))} of 14)" in where
    assert tally.summary.findings[:2] == [change, where] and not tally.summary.warnings


def test_shuffled_dates_groups_and_ratings_seldom_give_a_finding():
    reviews, alarms = tent_reviews(400), 0
    for seed in range(20):
        random = Random(seed)
        dealt = [random.sample([getattr(r, field) for r in reviews], 400) for field in ("day", "group", "rating")]
        tally = tallied(
            (
                review._replace(day=day, group=group, rating=rating)
                for review, day, group, rating in zip(reviews, *dealt, strict=True)
            ),
            themes=theme_index(),
        )
        tests = tally.findings.tests
        assert tests.testable_by_date and tests.testable_by_group and tests.costs
        alarms += bool(tests.changes or tests.standouts or any(cost.clear for cost in tests.costs.values()))
    assert alarms <= 2


def test_costs_are_those_of_least_squares_over_all_aspects():
    reviews = tent_reviews(500)
    verdicts = [(aspect, label) for label in ("negative", "positive") for aspect in ASPECTS]
    having = [rows_with(reviews, *verdict) for verdict in verdicts]
    design = [[review.number in rows for rows in having] + [1] for review in reviews]
    design, ratings = np.array(design, float), np.array([review.rating for review in reviews])
    weights, (squares,), *_ = np.linalg.lstsq(design, ratings)
    freedom = len(design) - len(weights)
    plain = np.diag(np.linalg.inv(design.T @ design)) * squares / freedom
    # HC3 is the sum of the squared shifts of a weight as each review is left out in turn.
    left_out = [np.linalg.lstsq(np.delete(design, row, 0), np.delete(ratings, row))[0] for row in range(len(design))]
    margins = t.ppf(0.975, freedom) * np.sqrt(np.maximum(plain, ((left_out - weights) ** 2).sum(axis=0)))
    costs = tallied(reviews).findings.tests.costs
    for aspect, weight, margin in zip(ASPECTS, weights, margins, strict=False):
        assert costs[aspect][:3] == pytest.approx((-weight, -weight - margin, -weight + margin))


def test_aspects_that_always_come_together_get_no_cost_of_their_own():
    both = judged("Bad door, bad frame.", ("zips", "door", "Bad", "negative"), ("poles", "frame", "bad", "negative"))
    reviews = [
        Review(n, [both if n % 2 else judged("Fine.")], rating=5 - 3 * (n % 2) - (n % 3 == 0)) for n in range(80)
    ]
    assert not tallied(reviews).findings.tests.costs


@pytest.mark.parametrize("complaints", range(8, 16))
def test_a_group_stands_out_just_when_fishers_test_survives_correction(complaints):
    reviews = [Review(n, [COMPLAINT if n < complaints else PRAISE], group="A") for n in range(30)]
    reviews += [Review(30 + n, [COMPLAINT if n < 10 else PRAISE], group="B") for n in range(100)]
    p_value = 2 * fisher_exact([[complaints, 30 - complaints], [10, 90]], alternative="greater").pvalue
    comparisons = 2 * 2  # groups, times zips and any aspect
    assert list(tallied(reviews).findings.tests.standouts) == (["A"] if p_value * comparisons <= ALPHA else [])


def test_a_small_group_is_found_among_thousands():
    assert list(tallied(tent_reviews(4000, shops=1500)).findings.tests.standouts) == ["Quay"]


@pytest.mark.parametrize(
    ("months", "expected"),
    [(range(1, 5), "Falling since May 2025"), ([6], "Higher in Jun 2025"), ([12], "Rising since Dec 2025")],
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
    assert not tallied(reviews).findings.tests.changes


@pytest.mark.parametrize(
    "strays", [[date(1970, 1, 1)], [date(2015, 6, 1), date(2035, 6, 1)], [date(1970, 1, 1)] * 40, [date(2024, 6, 1)]]
)
def test_stray_dates_leave_the_trend_as_it_was(strays):
    reviews = tent_reviews(600)
    extra = [Review(601 + index, [COMPLAINT], day=day) for index, day in enumerate(strays)]
    clean, strayed = tallied(reviews), tallied(reviews + extra)
    assert strayed.findings.tests.timeline == clean.findings.tests.timeline._replace(strays=len(strays))
    assert sentences(strayed, "changed") == sentences(clean, "changed")


@pytest.mark.parametrize(("count", "unit"), [(30, "quarter"), (150, "quarter"), (600, "month")])
def test_periods_are_long_enough_for_the_reviews(count, unit):
    timeline = tallied(tent_reviews(count)).findings.tests.timeline
    assert timeline.unit == unit and sum(period.counts.reviews for period in timeline.periods) == count


def test_a_complaint_beside_praise_or_under_no_aspect_is_kept_apart_from_the_verdicts():
    text = judged(
        "The door is great, the toggle snapped and the manual is wrong.",
        ("zips", "door", "great", "positive"),
        ("zips", "toggle", "snapped", "negative"),
        (None, "manual", "wrong", "negative"),
    )
    tally = tallied(numbered([text] * 3))
    summary = tally.summary
    assert summary.counts["zips"] == Counter(positive=3)
    assert "Further reviews hold a complaint beside praise: zips (3)." in summary.findings
    assert tally.counts.unasked == 3


def test_a_review_with_several_texts_counts_once():
    tally = tallied([Review(1, [COMPLAINT, COMPLAINT]), Review(2, [COMPLAINT, PRAISE]), Review(3, [], "empty")])
    summary = tally.summary
    assert (summary.rows, summary.judged, summary.mentions["zips"]) == (3, 2, 2)
    assert summary.counts["zips"] == Counter(negative=2, positive=1)


@pytest.mark.parametrize("texts", [[], [judged("Hello.")], [PRAISE] * 3])
def test_a_tiny_file_gets_no_padding(texts):
    reviews = [review._replace(day=date(2025, 1, 1), group="A", rating=5) for review in numbered(texts)]
    assert not any(finding.found for finding in tallied(reviews).findings.sentences)


def test_too_little_data_is_told_apart_from_no_difference():
    def said(count):
        return " ".join(tallied(tent_reviews(count + 14, shops=3, planted=False)[14:]).summary.findings)

    assert said(8).count("too few") == 3 and "Nothing" not in said(8)
    assert "too few" not in said(400) and said(400).count("Nothing") == 2


@pytest.mark.parametrize(
    ("rate", "warning"),
    [
        (lambda ratings: ratings, None),
        (lambda ratings: ratings[1:] + ratings[:1], "bear no relation"),
        (lambda ratings: [6 - rating for rating in ratings], "have the higher ratings"),
        (lambda ratings: [5] * len(ratings), None),
        (lambda ratings: ratings[1:11] + [None] * 290, None),
    ],
)
def test_ratings_that_do_not_belong_to_the_texts_get_a_warning(rate, warning):
    random = Random(0)
    texts = random.choices([COMPLAINT, PRAISE], k=300)
    ratings = rate([random.choice([1, 1, 2, 4] if text is COMPLAINT else [2, 4, 5, 5]) for text in texts])
    reviews = [review._replace(rating=rating) for review, rating in zip(numbered(texts), ratings, strict=True)]
    assert [warning in said and "stars" in said for said in tallied(reviews).summary.warnings] == [True] * bool(warning)


def test_a_model_without_a_negative_label_has_mentions_counted():
    texts = [judged("The door is fine.", ("zips", "door", "fine", "ok"))] * 2
    (finding,) = tallied(numbered(texts), labels=["ok", "urgent"], columns=Columns()).summary.findings
    assert finding.startswith("Most mentioned") and finding.endswith("zips (2).")


def test_past_the_limit_memory_stops_growing_and_counts_stay_exact(monkeypatch):
    monkeypatch.setattr(sample, "MAX_REVIEWS", 200)
    tally, used = Tally(ASPECTS, LABELS, COLUMNS), []
    tracemalloc.start()
    for number in range(1, 1601):
        text = judged(f"Part{number} is awful.", ("zips", f"Part{number}", "awful", "negative"))
        tally.add(Review(number, [text if number % 2 else COMPLAINT]))
        if number % 800 == 0:
            used.append(tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, "*/modeling_heat/*")]))
    tracemalloc.stop()
    assert sum(stat.size_diff for stat in used[1].compare_to(used[0], "filename")) < 20_000
    assert tally.summary.counts["zips"]["negative"] == 1600
    early = sum(json.loads(kept.entry)[0] <= 800 for kept in tally.sample.kept.items())
    assert len(tally.sample.kept.items()) == 200 and binomtest(early, 200).pvalue > 0.01


def test_long_reviews_are_sampled_by_their_characters(monkeypatch):
    monkeypatch.setattr(sample, "MAX_CHARACTERS", 10 * len(PRAISE.text))
    tally = tallied(numbered([PRAISE] * 50))
    assert len(tally.sample.kept.items()) == 10 and not tally.sample.kept.is_whole


@pytest.mark.parametrize(("count", "total"), [(0, 5), (3, 10), (999, 1000)])
def test_intervals_follow_wilsons_formula(count, total):
    z = norm.ppf(0.975)
    middle, margin = count + z**2 / 2, z * (count * (total - count) / total + z**2 / 4) ** 0.5
    expected = [(middle - margin) / (total + z**2), (middle + margin) / (total + z**2)]
    assert wilson_interval(count, total) == pytest.approx(expected, abs=1e-9)
