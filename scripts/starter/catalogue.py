"""The names that `discover` may propose beside a file's own words: those of the written domains' aspects."""

from collections import Counter

from .domains import OVERALL, is_name
from .own_data import written


def catalogue() -> str:
    """A line for each name, with the numbers of domains where it names an aspect, comes first, and is the whole."""
    domains = list(written())
    aspects = [names for domain in domains for names in domain.aspects.values()]
    uses, firsts = Counter(name for names in aspects for name in names), Counter(names[0] for names in aspects)
    wholes = Counter(term for domain in domains for term in domain._replace(aspects={OVERALL: []}).terms()[OVERALL])
    kept = sorted(name for name in uses | wholes if is_name(name) and uses[name] + firsts[name] + wholes[name] >= 2)
    return "".join(f"{name}\t{uses[name]}\t{firsts[name]}\t{wholes[name]}\n" for name in kept)
