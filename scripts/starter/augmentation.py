"""Labelled texts rearranged as people type: joined, run on, listed under headings, scored, garbled."""

import re
from random import Random

from .texts import Remark, Text

_HEADINGS = (
    ("Pros", "Cons"),
    ("PROS", "CONS"),
    ("Pro", "Con"),
    ("Likes", "Dislikes"),
    ("Liked", "Disliked"),
    ("The good", "The bad"),
    ("Good points", "Bad points"),
    ("Positives", "Negatives"),
    ("Plus", "Minus"),
    ("Strengths", "Weaknesses"),
    ("Advantages", "Disadvantages"),
    ("What I liked", "What I didn't like"),
    ("Highlights", "Needs work"),
    ("Upsides", "Downsides"),
)
EMOJI = {
    "positive": "👍😍❤😊👌🥰😀😁🙌👏💯🤩😋💕💖✅🎉😃😄🙂♥💪🏆💙💚",
    "negative": "👎😡😠🤮😞😢😤💩🤬😒😩😭🙄❌😔🤢💔😕☹😖😫🤦🙁😟🚫",
}
_SCORED = (
    "{term} {score}",
    "{term}: {score}",
    "{score} for the {term}",
    "the {term} gets {score}",
    "I'd rate the {term} {score}",
    "giving their {term} {score} from me",
    "the {term} is a {score}",
)
_SIGNED = (
    "{term} {score}",
    "the {term} {score}",
    "their {term}... {score}",
    "{score} {term}",
    "that {term} tho {score}",
)
_APOSTROPHES = ("â€™", "â€™", "’", "", "´", "`", "&#39;", "\ufffd")


def concatenated(*pieces: Text | str) -> Text:
    """What a piece does not speak of, another may, so only complete texts are joined, and lose their `absent`."""
    joined = Text("", complete=True)
    for piece in pieces:
        piece = Text(piece) if isinstance(piece, str) else piece
        moved = piece.moved(joined.text + piece.text, len(joined.text).__add__)
        joined = Text(moved.text, joined.remarks + moved.remarks, (), joined.unmarked + moved.unmarked, True)
    return joined


def _unfinished(text: Text) -> Text:
    shorter = text.text.rstrip(".!? ")
    return text.moved(shorter, lambda position: min(position, len(shorter))) if shorter else text


def join(texts: list[Text], random: Random) -> Text:
    """As sentences, as clauses, or with nothing but a blank between them."""
    joined = texts[0]
    for text in texts[1:]:
        labels = {remark.label for remark in joined.remarks[-1:] + text.remarks[:1]}
        word = random.choice(("but", "but", "though", "however")) if len(labels) > 1 else "and"
        glue = random.choice((". ", ". ", ". ", "! ", "\n", f", {word} ", f" {word} ", ", ", " ", " "))
        joined = concatenated(_unfinished(joined), glue, text)
    return joined


def listed(sides: dict[str, list[Text]], random: Random) -> Text:
    """Items under a heading for each label. An item with no phrase of its own rests on its heading."""
    headings = dict(zip(("positive", "negative"), random.choice(_HEADINGS), strict=True))
    after, between, end = random.choice(
        ((": ", ", ", ". "), (": ", ". ", ". "), (":\n", "\n", "\n"), (":\n- ", "\n- ", "\n\n"), (": ", " and ", "\n"))
    )
    page = Text("")
    for label, items in sorted(sides.items(), reverse=random.random() < 0.8):
        heading = (len(page.text), len(page.text) + len(headings[label]))
        page, known = concatenated(page, headings[label]), len(page.remarks)
        for index, item in enumerate(items):
            page = concatenated(page, between if index else after, _unfinished(item))
        own = tuple(remark._replace(phrases=remark.phrases or (heading,)) for remark in page.remarks[known:])
        page = concatenated(page._replace(remarks=page.remarks[:known] + own), end)
    return page


def bare(aspect: str, term: str, label: str, random: Random) -> Text:
    """A term alone, for a list."""
    text = random.choice(("", "", "the ")) + term
    return Text(text, (Remark((aspect,), label, (0, len(text)), ((len(text) - len(term), len(text)),)),))


def scored(aspect: str, term: str, random: Random) -> Text:
    """A term with a score or some emoji for its whole verdict."""
    if random.random() < 0.5:
        label = random.choice(list(EMOJI))
        emoji = EMOJI[label][int(len(EMOJI[label]) * random.random() ** 2)]  # the common ones come first
        score, form = emoji * random.choice((1, 1, 2, 3)), random.choice(_SIGNED)
    else:
        scale = random.choice((5, 10))
        points = random.randint(0, scale)
        label = "negative" if points <= 0.4 * scale else "positive" if points >= 0.7 * scale else "neutral"
        forms = [f"{points}/{scale}", f"{points} out of {scale}", *[f"{points} stars"] * (scale == 5)]
        score, form = random.choice(forms), random.choice(_SCORED)
    text = form.format(term=term, score=score)
    term_at = len(form.partition("{term}")[0].format(score=score))
    score_at = len(form.partition("{score}")[0].format(term=term))
    marks = ((term_at, term_at + len(term)),), ((score_at, score_at + len(score)),)
    return Text(text, (Remark((aspect,), label, (0, len(text)), *marks),), complete=True)


def roughened(text: Text, random: Random) -> Text:
    """Now and then with its apostrophes garbled, or with another ending."""
    if "'" in text.text and random.random() < 0.2:
        sign, places = random.choice(_APOSTROPHES), [match.start() for match in re.finditer("'", text.text)]
        text = text.moved(text.text.replace("'", sign), lambda at: at + (len(sign) - 1) * sum(p < at for p in places))
    if random.random() < 0.3:
        text = _unfinished(text)
        text = text._replace(text=text.text + random.choice(("", "", ".", ".", "!", "!!", "...")))
    return text
