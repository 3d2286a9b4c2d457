"""Telling languages apart, and the rules that differ among them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling_heat.inference.passages import split_passages
from modeling_heat.language.detection import describe_shares, language_of, language_shares, share_outside
from modeling_heat.language.words import split_list, words_in
from modeling_heat.storage.choice import bundled_for_texts
from modeling_heat.tables.columns import date_column, rating_column, text_columns
from modeling_heat.tables.ratings import RatingReader
from modeling_heat.tables.table import Table

ENGLISH = "The soup was lovely but our waiter forgot the bread."
GERMAN = "Die Suppe war gut, aber der Kellner war langsam."


def test_shares_are_of_the_texts_that_are_long_enough():
    shares = language_shares([ENGLISH, ENGLISH + "\0\ud83d", ENGLISH, GERMAN, "Rude staff", "👍", " "])
    assert shares == {"en": 0.75, "de": 0.25} and share_outside(shares, ["de"]) == 0.75
    assert describe_shares(shares) == "English (75%), German (25%)"


def test_short_answers_are_read_together():
    assert language_shares(["Muy caro", "Buena comida", "Servicio lento", "Todo perfecto", "Mucho ruido"]) == {"es": 1}
    assert language_shares(["", "5", "👍"]) == {}


def test_short_reviews_and_small_languages_count():
    others = [GERMAN, "La soupe était bonne, mais le serveur était très lent.", "Суп был вкусный, но официант медлил."]
    others += [
        "La sopa estaba buena, pero el camarero era muy lento.",
        "スープは美味しかったが、店員の対応が遅かった。",
    ]
    assert bundled_for_texts([ENGLISH] * 85 + others * 2 + [""] * 5000)
    assert describe_shares(language_shares([ENGLISH] * 90 + others * 2)) == "English (90%), others (10%)"
    assert language_shares([ENGLISH] * 7 + ["部屋が汚い", "遅いです", "最高でした"]) == {"en": 0.7, "ja": 0.3}
    hindi = "khana bahut accha tha lekin service bahut kharab thi aur hum dobara nahi aayenge"
    assert describe_shares(language_shares([hindi])) == "Hindi in Latin letters (100%)"


def test_a_doubtful_guess_counts_only_if_the_file_has_that_language():
    assert language_of("Das Essen war sehr gut") is None
    assert language_of("Das Essen war sehr gut", expected=["en", "de"]) == "de"


@pytest.mark.parametrize(
    "texts",
    [
        [],
        [ENGLISH] * 19 + [GERMAN],
        ["n/a", "ok", "asdf", "-", "idk", "Price", "Staff", "none", "meh", "lol"],
        [ENGLISH.upper(), "SOOOO SLOWWW AND RUDE, NEVER AGAIN, EVER!!!"],
        ["Pizza margherita", "Chicken tikka masala", "Tiramisu was great", "Rude staff", "Slow service"],
    ],
)
def test_english_keeps_the_starter(texts):
    assert bundled_for_texts(texts) is None


def test_a_tenth_in_another_language_calls_for_the_multilingual_model():
    assert bundled_for_texts([ENGLISH] * 9 + [GERMAN]).endswith("multilingual")


@pytest.mark.parametrize(
    "sentences",
    [
        ["味道很好。", "服务太慢了!", "不会再来"],
        ["服务很好.", "价格太贵．", "不来了"],
        ["Отель на ул. Ленина, 5 мин. от метро.", " Чисто."],
        ["खाना अच्छा था।", "सेवा धीमी थी।"],
        ["Еда вкусная.", "Официант грубил, т.е. хамил."],
        ["La Sra. García es amable.", "¿Volveré?", "Él no."],
        ["Nett bzw. freundlich.", "Überteuert."],
        ["Im 3. Stock war es laut, seit dem 12. Mai auch nachts.", " Note 3.", " Schade."],
        ["هل أعود؟", " لا أظن."],
    ],
)
def test_sentences_end_even_with_no_space_between_them(sentences):
    text = "".join(sentences)
    assert [text[start:end] for start, end in split_passages(text, True, 1000)] == [one.strip() for one in sentences]


def test_words_keep_their_vowel_signs_and_are_pairs_of_characters_where_there_are_no_spaces():
    assert words_in("सेवा धीमी, très lent 👍") == ["सेवा", "धीमी", "très", "lent"]
    assert words_in("Wi-Fiが遅い。高") == ["Wi", "Fi", "が遅", "遅い", "高"]


@given(st.text())
def test_every_word_is_in_its_text(text):
    assert all(word and word in text for word in words_in(text, 4))


@pytest.mark.parametrize(
    "names",
    [
        ["Respuesta del propietario", "Comentario", "Fecha de visita", "Puntuación"],
        ["Respuesta a la reseña", "Texto de la reseña", "Fecha de valoración", "Valoración"],
        ["Otel Yanıtı", "Müşteri Yorumu", "Tarih", "Puanı"],
        ["Réponse de l'hôtel", "Avis", "Date", "Note"],
        ["Ответ продавца", "ОТЗЫВ", "Дата", "Оценка"],
        ["店舗からの返信", "レビュー本文", "投稿日", "総合評価"],
        ["رد الفندق", "التعليق", "التاريخ", "التقييم"],
    ],
)
def test_column_names_in_other_languages(names):
    rows = [[f"{ENGLISH} Thank you, {n}.", f"{GERMAN} {n}.", f"2025-01-0{n}", str(n)] for n in range(1, 6)]
    table = Table("in.csv", names, lambda: enumerate(rows, 1))
    assert (text_columns(table).chosen, date_column(table), rating_column(table)) == ([1], 2, 3)


@pytest.mark.parametrize(
    "form", ["{},0 de 5 estrellas", "5 üzerinden {}", "5つ星のうち{}.0", "5 में से {}", "{} من 5", "{}星"]
)
def test_a_rating_may_name_its_scale_first(form):
    cells = [form.format(stars) for stars in (1, 4, 5)]
    assert list(map(RatingReader(cells, ""), cells)) == [1, 4, 5]


def test_a_range_is_no_rating_and_any_decimal_point_is_one():
    cells = ["4．5", "٤٫٥", "3", "100点中80点", "2", "Passive (7–8)"]
    assert list(map(RatingReader(cells, ""), cells)) == [4.5, 4.5, 3, 4, 2, None]


def test_lists_are_split_at_any_scripts_comma():
    assert split_list("部屋、スタッフ，朝食; الغرفة، الفطور,") == ["部屋", "スタッフ", "朝食", "الغرفة", "الفطور"]


def test_a_ratings_date_is_not_the_rating_even_as_a_spreadsheets_day_number():
    table = Table("in.csv", ["Fecha de valoración", "Valoración"], lambda: enumerate([["45670", "4"]], 1))
    assert (date_column(table), rating_column(table)) == (0, 1)
