"""Decomposed accents, as macOS writes them, teach and mean the same as composed ones."""

from unicodedata import normalize

import patrec

WORDS = {"french": ["café", "thé", "été", "blé"], "german": ["für", "über", "tür", "süß"]}
DECOMPOSED = {label: [normalize("NFD", word) for word in words] for label, words in WORDS.items()}


def test_the_same_grammar_is_inferred():
    grammar = patrec.infer(DECOMPOSED["french"], method="k-testable")
    assert grammar == patrec.infer(WORDS["french"], method="k-testable")
    assert all(map(grammar.parse, DECOMPOSED["french"]))


def test_either_spelling_trains_and_is_classified_alike():
    models = [patrec.train(data, method="k-testable") for data in (WORDS, DECOMPOSED)]
    results = [patrec.recognize(text, model=model) for model in models for text in ("thé", "the\u0301")]
    assert {(result.label, result.logp) for result in results} == {("french", results[0].logp)}
    assert results[1].primitives[2].place == (2, 4)
