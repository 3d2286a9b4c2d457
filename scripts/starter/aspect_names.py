"""Lists of aspect names, taken from the starter's own data."""

from collections import Counter
from collections.abc import Sequence

from .domains import Domain, is_name

_COMMON_IN_DOMAINS = 4
_FREE_NAMES = 260


def common_aspects(domains: Sequence[Domain]) -> list[str]:
    """The names that `discover` may propose beside a file's own words, each as a line "name,count".

    Each is the first name of an aspect in several domains, and is not mostly used as a further name for another.
    A domain of real reviews counts as several.
    """
    firsts, others = Counter[str](), Counter[str]()
    for domain in (domain for domain in domains if domain.source in ("written", "contrasts", "labelled")):
        for first, *further in domain.aspects.values():
            firsts[first.lower()] += _COMMON_IN_DOMAINS if domain.source == "labelled" else 1
            others.update(name.lower() for name in further)
    least = {name: max(_COMMON_IN_DOMAINS, others[name] / 5) for name in firsts}
    return [f"{name},{count}" for name, count in sorted(firsts.items()) if count >= least[name] and is_name(name)]


def names_to_score(domains: Sequence[Domain]) -> list[str]:
    """What the teacher is asked of reviews like these: each aspect under all its names, and the labels' free names."""
    listed = [name.lower() for domain in domains for names in domain.aspects.values() for name in names]
    free = Counter(remark.name for domain in domains for text in domain.texts for remark in text.remarks)
    free.update(name for domain in domains for text in domain.texts for name in text.absent)
    commonest = [name for name, _ in free.most_common() if is_name(name) and name not in listed]
    return list(dict.fromkeys(listed + commonest[:_FREE_NAMES]))
