"""Marked texts as the targets of the two taggers. Shape letters are those of `modeling_heat.py`."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..data.marked import MarkedText, Range, Remark
from ..inference.arrays import Passages
from ..inference.backend import IN_OPINION, IN_TERM, IS_GENERAL, KINDS, NO_STATEMENT, STARTS_STATEMENT, STATEMENT_TAGS
from ..model.losses.equations import UNKNOWN


def label_shares(remarks: Iterable[Remark], labels: Sequence[str]) -> list[float]:
    """Each label's share of the remarks that have one; all zero if none has."""
    votes = [remark.label for remark in remarks if remark.label]
    return [votes.count(label) / max(1, len(votes)) for label in labels]


class TokenTargets:
    """The targets for a batch of passages. `texts` holds the text of each of its B rows."""

    def __init__(self, passages: Passages, rows: Sequence[int], texts: Sequence[MarkedText], labels: list[str]) -> None:
        self.passages, self.rows, self.texts, self.labels = passages, rows, texts, labels
        self.lengths = passages.length[list(rows)]
        self.shape = len(rows), int(self.lengths.max())

    def tokens(self, row: int, characters: Range) -> slice:
        return slice(*self.passages.token_range(self.rows[row], *characters))

    def words_of(self, row: int, remarks: Iterable[Remark]) -> np.ndarray:
        """(T,) whether a token is in a term or an opinion phrase of these remarks."""
        marked = np.zeros(self.shape[1], bool)
        for remark in remarks:
            for characters in remark.terms + remark.phrases:
                marked[self.tokens(row, characters)] = True
        return marked

    def opinions(self) -> dict[str, np.ndarray]:
        tags = np.full((*self.shape, 4), UNKNOWN, np.float32)
        polarities = np.zeros((*self.shape, len(self.labels)), np.float32)
        links = np.zeros((*self.shape, self.shape[1]), np.float32)
        for row, text in enumerate(self.texts):
            tags[row, : self.lengths[row]] = 0
            for remark in text.remarks:
                for inside, marks in ((IN_TERM, remark.terms), (IN_OPINION, remark.phrases)):
                    for mark in marks:
                        tags[row, self.tokens(row, mark), inside] = 1
                        tags[row, self.tokens(row, mark), inside + 1][:1] = 1
                for phrase in remark.phrases:
                    polarities[row, self.tokens(row, phrase)] = label_shares([remark], self.labels)
                for phrase, term in remark.links():
                    links[row, self.tokens(row, phrase), self.tokens(row, term)] = 1
            for characters in text.unmarked:
                tags[row, self.tokens(row, characters)] = UNKNOWN
        return {"tag_labels": tags, "polarity_labels": polarities, "link_labels": links}

    def statements(self) -> dict[str, np.ndarray]:
        tags = np.full((*self.shape, STATEMENT_TAGS), UNKNOWN, np.float32)
        spans, vectors = [], []
        for row, text in enumerate(self.texts):
            if text.has_statements:
                tags[row, self.tokens(row, (0, len(text.text))), :IS_GENERAL] = np.eye(IS_GENERAL)[NO_STATEMENT]
            for remark in text.remarks:
                tokens = self.tokens(row, remark.place)
                if remark.vector is not None and tokens.stop:
                    spans.append((row, tokens.start, tokens.stop))
                    vectors.append(remark.vector)
                if text.has_statements and remark.kind:
                    tags[row, tokens] = np.eye(STATEMENT_TAGS)[1 + KINDS.index(remark.kind)]
                    tags[row, tokens, IS_GENERAL] = remark.general
                    tags[row, tokens, STARTS_STATEMENT][:1] = 1
        targets = {"statement_labels": tags}
        if spans:
            targets |= {"statement_spans": np.array(spans), "statement_vectors": np.array(vectors, np.float32)}
        return targets
