"""Labelled texts rearranged as people type: joined, run on, listed under headings, scored, garbled."""

import re
import string
from random import Random

from modeling_heat.data.marked import MarkedText, Remark

from .domains import KINDS, LABELS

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
_STRETCHABLE = re.compile(r"[aeiou]|[a-z]\b")
_APOSTROPHES = ("â€™", "â€™", "’", "", "´", "`", "&#39;", "\ufffd")


def concatenated(*pieces: MarkedText | str) -> MarkedText:
    """What one piece does not judge, another may. So only complete texts are joined, and they lose their `absent`."""
    joined = MarkedText("", complete=True, has_statements=True)
    for piece in pieces:
        piece = MarkedText(piece, has_statements=True) if isinstance(piece, str) else piece
        moved = piece.moved(joined.text + piece.text, len(joined.text).__add__)
        joined = joined._replace(
            text=moved.text,
            remarks=joined.remarks + moved.remarks,
            unmarked=joined.unmarked + moved.unmarked,
            has_statements=joined.has_statements and piece.has_statements,
        )
    return joined


def unfinished(text: MarkedText) -> MarkedText:
    shorter = text.text.rstrip(".!? 。！？।")
    return text.moved(shorter, lambda position: min(position, len(shorter))) if shorter else text


def join(texts: list[MarkedText], random: Random) -> MarkedText:
    """As sentences, as clauses, with nothing but a blank between them, or glued together."""
    joined = texts[0]
    for text in texts[1:]:
        labels = {remark.label for remark in joined.remarks[-1:] + text.remarks[:1]}
        word = random.choice(("but", "but", "though", "however")) if len(labels) > 1 else "and"
        glue = random.choice((". ", ". ", ". ", "! ", "\n", f", {word} ", f" {word} ", ", ", " ", " "))
        if text.text[0].isupper() and random.random() < 0.25:
            glue = random.choice(("", "", "."))
        joined = concatenated(unfinished(joined), glue, text)
    return joined


def listed(sides: dict[str, list[MarkedText]], random: Random) -> MarkedText:
    """Items under a heading for each label. An item with no phrase of its own rests on its heading."""
    headings = dict(zip(("positive", "negative"), random.choice(_HEADINGS), strict=True))
    after, between, end = random.choice(
        ((": ", ", ", ". "), (": ", ". ", ". "), (":\n", "\n", "\n"), (":\n- ", "\n- ", "\n\n"), (": ", " and ", "\n"))
    )
    page = concatenated()
    for label, items in sorted(sides.items(), reverse=random.random() < 0.8):
        heading = (len(page.text), len(page.text) + len(headings[label]))
        page, known = concatenated(page, headings[label]), len(page.remarks)
        for index, item in enumerate(items):
            page = concatenated(page, between if index else after, unfinished(item))
        own = tuple(remark._replace(phrases=remark.phrases or (heading,)) for remark in page.remarks[known:])
        page = concatenated(page._replace(remarks=page.remarks[:known] + own), end)
    return page


def bare(aspect: str, term: str, sign: str, article: str = "") -> MarkedText:
    """A term alone, which takes its verdict from a heading or a question."""
    text = article + term
    places = (0, len(text)), ((len(text) - len(term), len(text)),)
    remarks = (Remark((aspect,), LABELS[sign], *places, kind=KINDS[sign]),) if sign in KINDS else ()
    return MarkedText(text, remarks, complete=True, has_statements=True)


def mashed_keys(random: Random) -> str:
    """What people type to get past a box that must be filled in."""
    return "".join(random.choices(string.ascii_lowercase, k=random.choice((1, 2, 2, 2, 3, 5))))


def form_scores(names: list[str], random: Random) -> str:
    """The scores that a review site's form adds to a review. With no scale given, they judge nothing."""
    between, after = random.choice((" ", " ", " | ", "\n", ", ")), random.choice((": ", ": ", ":", " "))
    return between.join(f"{name.capitalize()}{after}{random.randint(1, 5)}" for name in names)


def scored(aspect: str, term: str, random: Random) -> MarkedText:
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
    kind = {"positive": "praise", "negative": "problem"}.get(label)
    return MarkedText(
        text, (Remark((aspect,), label, (0, len(text)), *marks, kind),), complete=True, has_statements=True
    )


def _stretched(text: MarkedText, random: Random) -> MarkedText:
    """With one letter of an opinion word repeated, as in "sooo slowww"."""
    phrases = [phrase for remark in text.remarks for phrase in remark.phrases]
    letters = [match.start() for phrase in phrases for match in _STRETCHABLE.finditer(text.text, *phrase)]
    # The tokenizer shortens "goooood" to "god", so the words with a double letter are those that must be learned.
    letters += 4 * [at for at in letters if text.text[at] == text.text[at - 1]]
    if not letters:
        return text
    at, extra = random.choice(letters), random.randint(2, 5)
    return text.moved(text.text[:at] + text.text[at] * extra + text.text[at:], lambda old: old + extra * (old > at))


def roughened(text: MarkedText, random: Random) -> MarkedText:
    """Now and then with a word stretched, with its apostrophes garbled, or with another ending."""
    if random.random() < 0.1:
        text = _stretched(text, random)
    if "'" in text.text and random.random() < 0.1:
        sign, places = random.choice(_APOSTROPHES), [match.start() for match in re.finditer("'", text.text)]
        text = text.moved(text.text.replace("'", sign), lambda at: at + (len(sign) - 1) * sum(p < at for p in places))
    if random.random() < 0.3:
        text = unfinished(text)
        text = text._replace(text=text.text + random.choice(("", "", ".", ".", "!", "!!", "...")))
    return text
