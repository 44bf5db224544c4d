import math

import pytest

from incidents.replay.investigators.evidence.text_search import relevance, words


def test_the_spellings_of_a_name_give_the_same_words():
    assert words("parseCoupon") == words("parse_coupon") > words("parsing coupons")


def test_relevance_is_bm25():
    scores = relevance({"a": "coupon coupons basket", "b": "basket"}, {"coupon": 0.5})
    rarity, damping = math.log(1 + 1.5 / 1.5), 1.2 * (0.25 + 0.75 * 3 / 2)
    assert scores == {"a": pytest.approx(0.5 * rarity * 2 / (2 + damping)), "b": 0}


def test_relevance_of_nothing():
    assert relevance({}, {"coupon": 1}) == {}
    assert relevance({"a": ""}, {"coupon": 1}) == {"a": 0}
