import pytest

from modeling_heat import HeatError, load_absa_dataset
from modeling_heat.data.labelled import TableOptions
from modeling_heat.data.semeval import read_examples
from modeling_heat.data.sources import load_test_examples, load_training_data

REVIEW = """<Review rid="{0}"><sentences>
<sentence id="{0}:0"><text> Thin soup, fine bread, cold stew.</text><Opinions>
  <Opinion target="soup" category="FOOD#QUALITY" polarity="negative" from="6" to="10"/>
  <Opinion target="bread" category="FOOD#QUALITY" polarity="positive" from="17" to="22"/>
  <Opinion target="NULL" category="SERVICE#GENERAL" polarity="negative" from="3" to="7"/>
</Opinions></sentence>
<sentence id="{0}:1" OutOfScope="TRUE"><text>We walked home.</text></sentence>
<sentence id="{0}:2"><text>It was a Monday.</text></sentence>
</sentences></Review>"""
GOOD = "<Reviews>" + "".join(map(REVIEW.format, range(10))) + "</Reviews>"


def write(tmp_path, content):
    (tmp_path / "own.xml").write_text(content)
    return tmp_path / "own.xml"


def test_binary_leaves_out_neutral_opinions_in_any_split_given_as_xml(tmp_path):
    name = str(write(tmp_path, GOOD))
    data = load_training_data(name, None, name, TableOptions(), binary=True)
    for examples in (data.test, load_test_examples(name, None, TableOptions(), binary=True)):
        assert {opinion["label"] for example in examples for opinion in example["opinions"]} == {"negative"}


def test_own_xml(tmp_path):
    first, out_of_scope, plain = read_examples(write(tmp_path, GOOD))[:3]
    food, service = first["opinions"]
    assert [first["text"][span["start"] : span["end"]] for span in food["terms"]] == ["soup", "bread"]
    assert (food["label"], service["terms"]) == ("neutral", [])
    assert (out_of_scope["absent"], plain["absent"]) == ([], ["food#quality", "service#general"])
    assert load_absa_dataset(tmp_path / "own.xml").num_rows == {"train": 27, "validation": 3, "test": 0}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOOD[:-20], r"not well-formed XML \(.*line"),
        ('<!DOCTYPE r [<!ENTITY a "aaaa">]><sentences>&a;</sentences>', "entities, which are refused"),
        (GOOD.replace('"positive"', '"happy"'), "sentence 0:0 has the polarity 'happy'. Use negative"),
        (GOOD.replace('to="22"', 'to="99"'), "Correct the offsets"),
        ("<html/>", "no <sentence> elements"),
    ],
    ids=["cut", "entity", "label", "offset", "other"],
)
def test_broken_xml_names_cause_and_fix(tmp_path, content, message):
    with pytest.raises(HeatError, match=message):
        read_examples(write(tmp_path, content))
