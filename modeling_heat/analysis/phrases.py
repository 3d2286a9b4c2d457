"""The commonest phrases and terms under each aspect and label, counted exactly in a temporary database on disk."""

import sqlite3
import weakref
from collections import Counter, defaultdict
from collections.abc import Container
from typing import NamedTuple

from .remarks import Place, Remark, place
from .review import JudgedText
from .wording import Gist, phrase, quoted, repeats_name

SHOWN = 6  # of each topic
_SHOWN_IF_RARE = 3  # phrases that only one review uses fill a list up to this
_CANDIDATES = 1_000  # the commonest gists of a topic, among which variants are merged
_MAX_TERM_CHARACTERS = 60


class Topic(NamedTuple):
    kind: str  # "phrase": under its opinion's own label; "term": under the verdict, as in the results file
    aspect: str | None  # None: under none of the aspects
    label: str


class Hit(NamedTuple):
    review: int
    text: int  # which of the review's texts
    start: int
    end: int


class Phrase(NamedTuple):
    topic: Topic
    words: str  # its commonest wording
    reviews: int
    hits: list[Hit]  # in the reviews that the page holds

    @property
    def key(self) -> str:
        """Its name in the page's address."""
        return "/".join([self.topic.kind, self.topic.aspect or "", self.topic.label, self.words])


class Phrases:
    def __init__(self) -> None:
        self._topics: dict[Topic, int] = {}
        self._database = sqlite3.connect("", check_same_thread=False)  # no name: a file that goes when it is closed
        self._database.execute("CREATE TABLE said (topic, term, opinion, words, review, text, start, end)")
        weakref.finalize(self, self._database.close)

    def add(self, review: int, index: int, judged: JudgedText, said: list[Remark]) -> None:
        rows = []

        def note(topic: Topic, gist: Gist, words: str, where: Place) -> None:
            rows.append((self._topics.setdefault(topic, len(self._topics)), *gist, words, review, index, *where))

        named = [
            (Topic("term", result["aspect"], result["label"]), place(term))
            for result in judged.results
            for term in result["terms"]
            if result["label"]
        ]
        for remark in said:
            if found := phrase(judged.text, remark):
                note(Topic("phrase", remark.aspect, remark.label), *found, remark.opinion)
            if remark.aspect is None and remark.term:
                named.append((Topic("term", None, remark.label), remark.term))
        for topic, term in named:
            words = quoted(judged.text, term)
            if len(words) <= _MAX_TERM_CHARACTERS and not repeats_name(words, topic.aspect):
                note(topic, Gist(words, ""), words, term)
        self._database.executemany("INSERT INTO said VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def commonest(self, kept: Container[int]) -> dict[Topic, list[Phrase]]:
        """Each topic's phrases, commonest first, with their places in the reviews that are `kept`."""
        self._database.execute("CREATE INDEX IF NOT EXISTS gists ON said (topic, term, opinion, review)")
        found = {}
        for topic in self._topics:
            phrases = [self._phrase(topic, variants, kept) for variants in self._variants(topic)[: 2 * SHOWN]]
            phrases.sort(key=lambda phrase: (-phrase.reviews, phrase.words))
            repeated = sum(phrase.reviews > 1 for phrase in phrases)
            found[topic] = phrases[: min(SHOWN, max(repeated, _SHOWN_IF_RARE))]
        return found

    def _variants(self, topic: Topic) -> list[list[Gist]]:
        """Gists in groups, largest first. A gist joins the commonest one that covers it and is no rarer."""
        query = """SELECT term, opinion, COUNT(DISTINCT review) AS reviews FROM said WHERE topic = ?
            GROUP BY term, opinion ORDER BY reviews DESC, LENGTH(term || opinion), term, opinion LIMIT ?"""
        groups: dict[Gist, list[Gist]] = {}
        sizes: Counter[Gist] = Counter()
        heads: dict[str, list[Gist]] = defaultdict(list)  # by the first stem of their opinion
        for term, opinion, reviews in self._database.execute(query, (self._topics[topic], _CANDIDATES)):
            gist, stems = Gist(term, opinion), opinion.split()
            covering = (head for stem in stems for head in heads[stem] if head.covers(gist))
            head = max(covering, key=sizes.__getitem__, default=gist)
            if head == gist and stems:
                heads[stems[0]].append(gist)
            groups.setdefault(head, []).append(gist)
            sizes[head] += reviews
        return [groups[head] for head, _ in sizes.most_common()]

    def _phrase(self, topic: Topic, variants: list[Gist], kept: Container[int]) -> Phrase:
        matches = "FROM said WHERE topic = ? AND term = ? AND opinion = ?"
        keys = [(self._topics[topic], *gist) for gist in variants]
        wording = f"SELECT words {matches} GROUP BY words ORDER BY COUNT(*) DESC, LENGTH(words), words LIMIT 1"
        (words,) = self._database.execute(wording, keys[0]).fetchone()
        reviews, hits = set(), []
        for key in keys:
            for hit in map(Hit._make, self._database.execute(f"SELECT review, text, start, end {matches}", key)):
                reviews.add(hit.review)
                if hit.review in kept:
                    hits.append(hit)
        return Phrase(topic, words, len(reviews), hits)
