import random

from affine_lsp.syntax.spans import OffsetMap, Span, Splice, apply_splices

TEXT = "abcdefghijklmnop"


def random_splices(rng):
    cuts = sorted(rng.choices(range(len(TEXT) + 1), k=6))
    return [Splice(a, b, "#" * rng.randrange(3)) for a, b in zip(cuts[::2], cuts[1::2])]


def test_offsets_follow_the_text_that_stays():
    rng = random.Random(0)
    for _ in range(300):
        splices = random_splices(rng)
        edited, offsets = apply_splices(TEXT, splices), OffsetMap(splices)
        assert apply_splices(edited, offsets.inverse(TEXT)) == TEXT
        for at, letter in enumerate(TEXT):
            assert offsets.character(at) == (edited.index(letter) if letter in edited else None)
            if span := offsets.intact(Span(at, at + 2)):
                assert edited[span.start : span.end] == TEXT[at : at + 2] or at + 2 > len(TEXT)


def test_an_offset_stays_before_new_text():
    moved = OffsetMap([Splice(2, 2, "xyz"), Splice(4, 8, "q")]).moved
    assert [moved(at) for at in (2, 3, 4, 6, 8)] == [2, 6, 7, 7, 8]
