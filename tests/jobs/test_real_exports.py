"""Kinds of export whose result depends on the starter: a stored file of each, and more model-written rows."""

import pytest

from modeling_heat import analyze

from ..support import ROOT, read_csv, write_csv

EXPORTS = ROOT / "tests" / "real_exports"
GOOD, BAD = "positive", "negative"


@pytest.fixture
def judge(tmp_path):
    """Analyze a stored file or some texts. Give each row's labels by aspect, and the rows with a problem or request."""

    def run(source, aspects, header="review"):
        if isinstance(source, list):
            source = write_csv(tmp_path / "in.csv", [("id", header), *enumerate(source)])
        options = {"aspects": aspects.split(",") if aspects else None, "min_reviews": 1, "overwrite": True}
        summary, labels = analyze(EXPORTS / source, tmp_path / "out.csv", **options), {}
        for row in read_csv(tmp_path / "out.csv"):
            labels.setdefault(row["row"], {}).update({row["aspect"]: row["label"]} if row["label"] else {})
        complaints = {review for theme in summary.themes if theme["kind"] != "praise" for review in theme["reviews"]}
        return list(labels.values()), complaints

    return run


def test_improve_question(judge):
    labels, complaints = judge("improve_question.csv", "parking,staff,wifi,food")
    assert labels[:6] == [{aspect: BAD} for aspect in ("parking", "staff", "wifi", "food", "staff", "food")]
    assert BAD not in labels[6].values() and complaints == set(range(6))


@pytest.mark.parametrize(
    ("header", "answers", "label"),
    [
        ("How can we make your next visit better?", ["Cleaner toilets", "The music", "Lower prices"], BAD),
        ("Cons", ["The toilets", "Music", "Prices"], BAD),
        ("What did you enjoy most?", ["The toilets", "Music", "Prices"], GOOD),
    ],
)
def test_other_questions(judge, header, answers, label):
    assert judge(answers, "toilets,music,price", header)[0] == [{"toilets": label}, {"music": label}, {"price": label}]


def test_non_answers(judge):
    labels, complaints = judge("non_answers.csv", None)
    assert [row for row, own in enumerate(labels) if own] == [0, 3, 11] and complaints == {0, 11}


@pytest.mark.parametrize("header", ["comment", "What could we improve?"])
def test_other_non_answers(judge, header):
    answers = ["nil", "Not applicable", "no comments.", "nothing to add", "???", "idk", "NA", "See above", "No"]
    labels, complaints = judge(answers, "food,service,price", header)
    assert labels == [{}] * len(answers) and not complaints


def test_lines_and_tags(judge):
    labels, _ = judge("lines_and_tags.csv", "food,service,atmosphere,price")
    for own, scores in zip(labels, [(2, 5, 4), (1, 5, 4), (5, 1, 2), (5, 2, 5)], strict=True):
        for aspect, score in zip(("food", "service", "atmosphere"), scores, strict=True):
            assert own.get(aspect) in (None, GOOD if score > 3 else BAD)
    assert labels[1]["service"] == labels[2]["food"] == GOOD and not any("price" in own for own in labels)


def test_other_scores_under_a_review(judge):
    texts = ["The bed was comfortable.\nRooms: 5/5 | Service: 1/5 | Location: 2/5", "Rooms 1\nService 5\nLocation 5"]
    first, second = judge(texts, "room,service,location")[0]
    assert first["room"] == GOOD and GOOD not in (first.get("service"), first.get("location"), second.get("room"))
    assert BAD not in (second.get("service"), second.get("location"))


def test_platform_boilerplate(judge):
    labels, complaints = judge("platform_boilerplate.csv", "crew,seat,meal")
    assert labels == [{aspect: GOOD} for aspect in ("crew", "seat", "meal") * 2] and not complaints


def test_a_sites_labels_hold_no_opinion(starter):
    texts = [list(row.values())[-1] for row in read_csv(EXPORTS / "platform_boilerplate.csv")]
    assert {opinion["label"] for opinions in starter.extract(texts) for opinion in opinions} == {GOOD}


def test_other_labels_of_a_site(judge):
    texts = [
        "Unverified purchase. The battery is excellent.",
        "The screen is beautiful.\n0 people found this helpful. Report abuse",
        "[This review was collected as part of a promotion.] The battery lasts for days. Read more",
    ]
    assert judge(texts, "battery,screen") == ([{"battery": GOOD}, {"screen": GOOD}, {"battery": GOOD}], set())


def test_stretched_words(judge):
    labels, _ = judge("stretched_words.csv", "food,drinks,service")
    assert labels == [{"drinks": GOOD}, {"food": BAD}, {"food": GOOD}, {"service": BAD}, {"food": BAD}]


def test_other_stretched_words(judge):
    texts = ["The room was niiiiice", "The room was diiiirty", "I looooove the pool", "The staff were ruuuuude"]
    assert judge(texts, "room,pool,staff")[0] == [{"room": GOOD}, {"room": BAD}, {"pool": GOOD}, {"staff": BAD}]


def test_glued_sentences(judge):
    assert judge("glued_sentences.csv", "food,drinks,service")[0] == [
        {"drinks": GOOD, "service": BAD},
        {"food": BAD, "service": GOOD},
        {"drinks": GOOD, "service": BAD},
        {"food": GOOD, "service": BAD},
    ]


def test_other_glued_sentences(judge):
    texts = [
        "Beautiful screenAwful battery",
        "The battery is excellentThe screen is too dim",
        "Poor screen!Great battery",
    ]
    assert judge(texts, "screen,battery")[0] == [
        {"screen": GOOD, "battery": BAD},
        {"screen": BAD, "battery": GOOD},
        {"screen": BAD, "battery": GOOD},
    ]
