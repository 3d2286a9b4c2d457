"""Lessons from the model-written sentences in other languages. `README.md` gives the files' layout."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from modeling_heat.data.marked import MarkedText
from modeling_heat.training.lessons import Lesson

from . import augmentation
from .domains import Domain
from .drawing import Drawer, Surveys
from .held_out import HeldOut
from .own_data import header_names, read_line, written
from .real_text import text_hash

FOLDER = Path(__file__).with_name("translations")
_IN_ENGLISH = 0.1  # the share of a group's lines that are English, so that those are asked by foreign names too
_JOINTS = {"ja": ("。", "。", "。", "、", "\n"), "zh": ("。", "，", "，", "，", " "), "hi": ("। ", "। ", ", ", "\n")}
_OTHER_JOINTS = (". ", ". ", ". ", "! ", ", ", ", ", "\n", " ")
_SECTION = re.compile(r"^# (\w+)/(\S+)\n", re.MULTILINE)


def read_translation(line: str, original: MarkedText) -> MarkedText:
    """Each remark takes the vector of the original's, so that one problem in two languages is one theme."""
    aspect = original.remarks[0].aspects[0] if original.remarks else "none"
    text, unused = read_line(line, aspect, original.has_statements), list(original.remarks)
    remarks = []
    for remark in text.remarks:
        like = [(one.aspects, one.label) for one in unused].index((remark.aspects, remark.label))
        remarks.append(remark._replace(vector=unused.pop(like).vector))
    return text._replace(remarks=tuple(remarks), absent=original.absent)


class ForeignDrawer(Drawer):
    """Draws one product's lines in one language. They are asked by that language's names, and by the English ones."""

    list_joints = (", ",)

    def __init__(self, domain: Domain, english: Domain, language: str, held_out: HeldOut, surveys: Surveys) -> None:
        super().__init__(domain, held_out, surveys)
        self.english, self.joints = english, _JOINTS.get(language, _OTHER_JOINTS)
        self._unused: list[MarkedText] = []

    def lessons(self, random: Random) -> list[Lesson]:
        self._unused.clear()
        return super().lessons(random)

    def _line(self, random: Random) -> MarkedText:
        """A product has few lines in a language, so a group draws each only once."""
        if random.random() < _IN_ENGLISH:
            return random.choice(self.english.texts)
        self._unused = self._unused or random.sample(self.domain.texts, self.size)
        return self._unused.pop()

    def labelled_text(self, random: Random) -> MarkedText:
        if random.random() < 0.1:
            return self.short_answer(random)
        joined = self._line(random)
        for _ in range(random.choice((0, 0, 0, 1, 1, 2))):
            joint = random.choice(self.joints)
            joined = augmentation.concatenated(augmentation.unfinished(joined), joint, self._line(random))
        return joined

    def bare_answer(self, sign: str, random: Random) -> MarkedText:
        return augmentation.bare(*self.term(random), sign)


def translated(domains: Sequence[Domain], held_out: HeldOut, folder: Path = FOLDER) -> Iterator[ForeignDrawer]:
    """A line is left out if its original is not among `domains`, as when that is held out."""
    by_file = {(domain.source, domain.name): domain for domain in domains}
    for path in sorted(folder.glob("*.txt")):
        surveys, parts = Surveys(held_out, path.stem), _SECTION.split(path.read_text(encoding="utf-8"))[1:]
        for source, product, section in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            if not (english := by_file.get((source, product))):
                continue
            originals = {text_hash(text.text): text for text in english.texts}
            aspects, texts = dict(english.aspects), []
            for first, _, rest in (line.partition(" ") for line in section.splitlines()):
                if first == "@":
                    key, *names = header_names(rest)
                    aspects[key] = [*aspects[key], *names]
                elif first in originals and (text := read_translation(rest, originals[first])).text not in held_out:
                    texts.append(text)
            yield ForeignDrawer(Domain("translated", product, aspects, texts), english, path.stem, held_out, surveys)


def native(held_out: HeldOut) -> Iterator[ForeignDrawer]:
    """The sentences that were written in each language itself. A file is named PRODUCT.LANGUAGE."""
    domains = {domain.name: domain for domain in written("native")}
    for domain in domains.values():
        domain.texts[:] = [text for text in domain.texts if text.text not in held_out]
    for name, domain in domains.items():
        product, language = name.split(".")
        yield ForeignDrawer(domain, domains[f"{product}.en"], language, held_out, Surveys(held_out, language))
