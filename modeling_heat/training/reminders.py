"""What is added to a user's examples when a model is adapted, so that `Rehearsal` has more to hold in place."""

import copy
from collections.abc import Sequence
from pathlib import Path

from ..data.examples import CharacterRange, Example, opinion
from ..evaluation.scoring import ask
from ..hub.pipeline_heat import AspectSentimentPipeline
from ..model.configuration_heat import HeatConfig

_SENTENCES = Path(__file__).with_name("reminders.txt")  # model-written: praise, requests and problems, of many products


def reminders(config: HeatConfig, count: int) -> list[Example]:
    """Up to `count` sentences with no label, on which a model that reads statements keeps its old answers.

    Without them, a file of complaints would show the model no praise at all, and it would forget how to read some.
    """
    if not config.statement_size:
        return []
    examples = []
    for number, text in enumerate(_SENTENCES.read_text(encoding="utf-8").splitlines()[:count]):
        whole = opinion(text, None, CharacterRange(start=0, end=len(text)))  # a question that teaches nothing
        examples.append(Example(id=f"reminder {number}", group="reminders", text=text, opinions=[whole], absent=[]))
    return examples


def with_own_terms(absa: AspectSentimentPipeline, examples: Sequence[Example]) -> list[Example]:
    """The examples with the terms that the model finds, if they have none of their own.

    The term tagger reads states that training moves, and without targets it finds ever fewer. A model that extracts
    opinions takes its terms from those, which `Rehearsal` keeps.
    """
    config = absa.model.config
    has_terms = any(opinion["terms"] for example in examples for opinion in example["opinions"])
    if has_terms or config.extracts_opinions or not config.tags_terms:
        return list(examples)
    filled = copy.deepcopy(list(examples))
    for result, gold in ask(absa, [{**example, "absent": []} for example in filled]):
        if gold and gold["terms"] is None and not gold["span"] and result["terms"]:
            gold["terms"] = [CharacterRange(start=term["start"], end=term["end"]) for term in result["terms"]]
    return filled
