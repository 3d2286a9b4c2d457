"""Where sentences end, in text as people type it."""

import re

_SMALL, _CAPITAL = "a-zß-öø-ÿğışа-яё", "A-ZÀ-ÖØ-ÞĞİŞА-ЯЁ"  # the letters of the measured languages that have cases

# Each match ends a sentence. A full stop after an initial or a title ("J.", "e.g.", "Dr.", "Mrs.") is no match, nor is
# an ellipsis before a lower-case letter. Between two words, the space after it may be missing ("food.Terrible").
_ABBREVIATIONS: tuple[str, ...] = ("[Mm]rs", "Prof", "[Aa]pprox", "vs", "Sra", "Mme", "aprox", "bzw", "inkl")
_ABBREVIATIONS += ("руб", "ул", "мин", "г", r"т\.[ек]")
_BEFORE_AN_ORDINAL = ("[Ii]m", "[Zz]um", "[Zz]ur", "dem", "den", "der", "das", "vom", "[Bb]eim")  # "im 3. Stock"
_ABBREVIATIONS += tuple(rf"{word}\s\d{{{digits}}}" for word in _BEFORE_AN_ORDINAL for digits in (1, 2))
_FULL_STOP = "".join((r"(?<!\.)(?<![\s.][A-Za-z])(?<!\b[A-Z][a-z])", *map(r"(?<!\b{})".format, _ABBREVIATIONS), r"\."))
_SENTENCE_END = re.compile(
    rf"""(?=[.!?…。｡．！？\n\r\u2028\u2029।؟])(?:
        [\n\r\u2028\u2029]
      | (?:[。｡！？]+|(?<=[\u3040-\u9fff])(?:[!?．]+|\.(?=[\u3040-\u9fff]))|।+(?=\w))[”’」』）]*
      | (?:[!?।؟]|{_FULL_STOP})["'”’)\]]{{0,3}}(?=\s)
      | (?<=[{_SMALL}!?]{{2}})(?:[!?]|{_FULL_STOP})(?=[¿¡]?[{_CAPITAL}][{_SMALL}]|I\b)
      | (?:(?<=\.)\.|…)(?=\s{{1,3}}[{_CAPITAL}])
    )""",
    re.VERBOSE,
)
HEADING = re.compile(r"\W{0,3}\w+(?:[ '’]\w+){0,4}:(?!\S)")  # "Cons:", "What I didn't like:"
_LINE = re.compile(r"[^\n\r]*(?:\r\n|[\n\r]|$)")
_LIST_ITEM = re.compile(r"[-+*•·–—>]\s*\w|\d{1,2}[.)]\s|[a-z]\)\s")
_FINISHED = re.compile(r"""[.!?…]["'”’)\]]*$""")
_WRAP_WIDTHS = range(36, 121)


def sentence_ends(text: str) -> list[int]:
    """The position after each sentence except the last."""
    return [match.end() for match in _SENTENCE_END.finditer(_unwrapped(text) if "\n" in text else text)]


def _unwrapped(text: str) -> str:
    """The text with spaces in place of the line breaks that fall inside a sentence."""
    pieces = _LINE.findall(text)
    lines = [piece.strip() for piece in pieces]
    width = max(map(len, lines))
    # A line is full if the next word would not have fitted on it.
    full = [
        width in _WRAP_WIDTHS and bool(following) and len(line) + 1 + len(following.split()[0]) > width
        for line, following in zip(lines, lines[1:], strict=False)
    ]
    evenly_wrapped = sum(full) > 1 and 3 * sum(full) >= 2 * sum(map(bool, lines[1:]))
    is_cased = text.lstrip()[:1].isupper()  # if so, a line that starts in lower case continues a sentence
    finishes = False  # whether the lines that follow run on to the end of a sentence
    for index in reversed(range(len(full))):
        line, following = lines[index : index + 2]
        finishes = bool(following) and (finishes or bool(_FINISHED.search(following[-5:])))
        if not line or not following or _LIST_ITEM.match(following) or line.endswith(":"):
            continue
        if following[0].islower():
            runs_on = full[index] or (finishes and is_cased and len(line.split()) > 3)
        else:  # a name, a number or "I" can start a wrapped line, and so can the next item of a list
            starts_anew = following[0].isupper() and not re.match(r"I\b", following)
            is_list = starts_anew and not (evenly_wrapped and finishes)
            runs_on = full[index] and not is_list and not HEADING.match(following)
        if runs_on:
            pieces[index] = pieces[index].replace("\r", " ").replace("\n", " ")
    return "".join(pieces)
