"""What a model already knows, as training targets, so that adapting does not wear it away."""

import copy
from collections.abc import Sequence

from ..data.examples import Example, Span
from ..evaluation.scoring import ask
from ..pipeline_heat import AspectSentimentPipeline


def with_own_terms(absa: AspectSentimentPipeline, examples: Sequence[Example]) -> list[Example]:
    """The examples with the terms that the model finds, if they have none of their own.

    The tagger reads states that training moves, and without targets it finds ever fewer.
    """
    if not absa.model.config.tags_terms or any(one["terms"] for example in examples for one in example["opinions"]):
        return list(examples)
    filled = copy.deepcopy(list(examples))
    for result, gold in ask(absa, [{**example, "absent": []} for example in filled]):
        if gold and gold["terms"] is None and not gold["span"] and result["terms"]:
            gold["terms"] = [Span(start=term["start"], end=term["end"]) for term in result["terms"]]
    return filled
