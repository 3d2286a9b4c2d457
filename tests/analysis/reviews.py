"""Judged reviews of a tent, built without a model, in which a test can plant what the findings should find."""

from datetime import date, timedelta
from random import Random

from modeling_heat.analysis.review import JudgedText, Review
from modeling_heat.analysis.summary import Columns, Tally

LABELS = ["negative", "neutral", "positive"]
COLUMNS = Columns(id="id", group="shop", date="day", rating="stars")
TERMS = {"zips": "door", "poles": "frame", "weight": "bag", "price": "cost", "delivery": "courier", None: "manual"}
ASPECTS = [aspect for aspect in TERMS if aspect]
WORDS = {"negative": ["awful", "flimsy", "useless"], "neutral": ["average"], "positive": ["great", "superb"]}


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
        text = " ".join(f"The {term} is {words}." for _, term, words, _ in said) + f" Trip {number}."
        judgement = judged(text.strip(), *said, score=random.uniform(0.4, 1))
        broken = any((result["aspect"], result["label"]) == ("poles", "negative") for result in judgement.results)
        rating = random.choice([3, 4, 5, 5, 5]) - 2 * (broken and planted)
        reviews.append(Review(number, [judgement], id=f"T{number:05}", group=shop, day=day, rating=float(rating)))
    return reviews


def tallied(reviews, aspects=ASPECTS, labels=LABELS, columns=COLUMNS):
    tally = Tally(aspects, labels, columns)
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
