"""Judged reviews of a tent, built without a model, in which a test can plant what the findings should find."""

from datetime import date, timedelta
from random import Random

import numpy as np

from modeling_heat.analysis.review import JudgedText, Review
from modeling_heat.analysis.summary import Columns, Tally
from modeling_heat.analysis.theme_index import ThemeIndex

LABELS = ["negative", "neutral", "positive"]
COLUMNS = Columns(id="id", group="shop", date="day", rating="stars")
TERMS = {"zips": "door", "poles": "frame", "weight": "bag", "price": "cost", "delivery": "courier", None: "manual"}
ASPECTS = [aspect for aspect in TERMS if aspect]
WORDS = {"negative": ["awful", "flimsy", "useless"], "neutral": ["average"], "positive": ["great", "superb"]}
# By id: the kind and title. Each aspect's complaints are one theme, and its praise another.
THEMES = {number: ("problem", f"The {term} is awful.") for number, term in enumerate(TERMS.values(), 1)}
THEMES |= {number: ("praise", f"The {term} is great.") for number, term in enumerate(TERMS.values(), 7)}
THEMES[13] = ("request", "Please add a porch.")
ZIPS, POLES, WEIGHT, PRICE, DELIVERY, MANUAL = range(1, 7)
PORCH = 13


def theme_index(themes=THEMES):
    index = ThemeIndex(np.zeros(2))
    for kind, title in themes.values():
        index.add(kind, title, np.ones(2))
    return index


def stating(judgement, *stated, themes=THEMES):
    """The text with statements, each given as its words and its theme."""
    statements = [span(judgement.text, words) | {"kind": themes[theme][0], "general": False} for words, theme in stated]
    return judgement._replace(statements=statements, themes=[theme for _, theme in stated])


def span(text, words, start=0):
    start = text.index(words, start)
    return {"text": words, "start": start, "end": start + len(words), "score": 0.9}


def judged(text, *said, column="review", score=0.9):
    """`said` holds (aspect, term, opinion, label), in the text's order. An aspect's first label is its verdict."""
    opinions, results, position = [], {}, 0
    for aspect, term, words, label in said:
        opinion = {"term": term and span(text, term, position), "opinion": span(text, words, position)}
        opinions.append(opinion | {"label": label, "score": score})
        position = opinion["opinion"]["end"]
        if aspect:
            mention = {"start": 0, "end": len(text), "label": label, "score": score}
            verdict = {"aspect": aspect, "label": label, "score": score, "mention_score": 0.9, "mentions": [mention]}
            result = results.setdefault(aspect, verdict | {"terms": [], "evidence": [], "opinions": []})
            result["terms"] += [opinion["term"]] if term else []
            result["evidence"].append(opinion["opinion"])
            result["opinions"].append(opinions[-1])
    return JudgedText(column, text, list(results.values()), opinions)


def tent_reviews(count, seed=0, shops=8, planted=True):
    """Planted: zips fail more from September on, the small Quay shop delivers badly, and poles cost two stars."""
    random, reviews = Random(seed), []
    for number in range(1, count + 1):
        day = date(2025, 1, 1) + timedelta(random.randrange(365))
        shop = "Quay" if number <= 14 else f"Shop {random.randrange(shops)}"
        chances = dict.fromkeys(TERMS, 0.08) | {"price": 0.3}
        if planted:
            chances |= {"zips": 0.35 if day.month >= 9 else 0.08, "delivery": 0.9 if shop == "Quay" else 0.08}
        said = []
        for aspect, term in TERMS.items():
            labels = [["negative"]] if random.random() < chances[aspect] else []
            labels = labels or random.choices([[], ["positive"], ["neutral"], ["positive", "negative"]], [30, 6, 1, 1])
            said += [(aspect, term, random.choice(WORDS[label]), label) for label in labels[0]]
        wish = [("Please add a porch.", PORCH)] * (number % 9 == 0)
        stated = [
            (f"The {term} is {words}.", list(TERMS).index(aspect) + (1 if label == "negative" else 7))
            for aspect, term, words, label in said
            if label != "neutral"
        ]
        sentences = [*(f"The {term} is {words}." for _, term, words, _ in said), *(words for words, _ in wish)]
        judgement = judged(" ".join([*sentences, f"Trip {number}."]), *said, score=random.uniform(0.4, 1))
        judgement = stating(judgement, *stated, *wish)
        broken = any((result["aspect"], result["label"]) == ("poles", "negative") for result in judgement.results)
        rating = random.choice([3, 4, 5, 5, 5]) - 2 * (broken and planted)
        reviews.append(Review(number, [judgement], id=f"T{number:05}", group=shop, day=day, rating=float(rating)))
    return reviews


def tallied(reviews, aspects=ASPECTS, labels=LABELS, columns=COLUMNS, **options):
    tally = Tally(aspects, labels, columns, **options)
    for review in reviews:
        tally.add(review)
    tally.conclude()
    return tally


def rows_with(reviews, aspect, label):
    """The numbers of the reviews that have this row in the results file."""
    return {
        review.number
        for review in reviews
        for text in review.texts
        for result in text.results
        if (result["aspect"], result["label"]) == (aspect, label)
    }


def rows_in(reviews, theme):
    return {review.number for review in reviews for text in review.texts if theme in text.themes}
