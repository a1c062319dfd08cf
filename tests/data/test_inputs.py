"""Typed numbers."""

from lindley_sym import update


def test_a_range_is_shown_as_it_was_typed():
    def names(hypotheses):
        return [each.name for each in update("p", hypotheses=hypotheses).hypotheses]

    assert names("0.1,0.2..0.5") == ["0.1", "0.2", "0.3", "0.4", "0.5"]
    assert names("0,1/4..1") == ["0", "1/4", "1/2", "3/4", "1"]
    assert names("0, 0.25 .. 1") == ["0", "0.25", "0.5", "0.75", "1"]
