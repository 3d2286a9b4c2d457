from modeling_heat.data.examples import opinion
from modeling_heat.training.rehearsal import with_own_terms

from ..support import EXAMPLE


def example(*opinions):
    return {"id": "1", "group": "1", "text": EXAMPLE, "opinions": list(opinions), "absent": ["price"]}


def test_data_with_terms_of_its_own_is_left_alone(toy):
    examples = [example(opinion("food", "positive", terms=[{"start": 4, "end": 10}]), opinion("service", "negative"))]
    assert with_own_terms(toy, examples) == examples


def test_only_unmarked_terms_are_filled_in(toy):
    examples = [example(), example(opinion("food", "positive"), opinion("service", "negative", terms=[]))]
    silent, filled = with_own_terms(toy, examples)
    assert silent == examples[0] and filled["absent"] == ["price"]
    assert [[EXAMPLE[term["start"] : term["end"]] for term in one["terms"]] for one in filled["opinions"]] == [
        ["tastes"],
        [],
    ]
    assert examples[1]["opinions"][0]["terms"] is None
