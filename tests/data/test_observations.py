import io
import sys
import tracemalloc
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import example, given
from hypothesis import strategies as st

from lindley_sym import files
from lindley_sym.data.arrays import MOST_ROWS
from lindley_sym.data.decimals import printed_decimals
from lindley_sym.data.observations import (
    read_columns,
    summarise,
    summarise_columns,
    summarise_groups,
    summarise_rows,
)
from lindley_sym.errors import InputError

VALUES = [Fraction("0.1"), Fraction("-2.25"), Fraction("1300.5")]
CLEAN = "arm,score\na,0.1\nb,-2.25\na,1300.5\n"


def sums(values):
    return len(values), sum(values), sum(value * value for value in values)


def found(summary):
    return summary.size, summary.total, summary.squares


def file(text):
    return io.BytesIO(text.encode())


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").rstrip(),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n,\n  \n"),
        CLEAN.replace("arm,score", " ARM ,Score "),
        CLEAN.replace("-", "−"),
        CLEAN.replace("0.1", "1E-1").replace("-2.25", "-9/4"),
        CLEAN.replace("1300.5", '"1,300.5"'),
        "arm;score\na;0,1\nb;-2,25\na;1.300,5\n",
        "arm;score\na;0,1\nb;-2,25\na;1\u00a0300,5\n",
        '"arm","score"\n"a","0,1"\n"b","-2,25"\n"a","1300,5"\n',
        "Score by arm, 2024\n\n" + CLEAN,
        "Score\nExported,12\n" + CLEAN,
        "sep=,\n" + CLEAN,
        'score,note,arm\n0.1,"two\nlines; here",a\n-2.25,,b\n1300.5,x,a\n',
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(text):
    groups = summarise_groups(file(text), "score", "arm")
    assert {name: found(each) for name, each in groups.items()} == {
        "a": sums(VALUES[::2]),
        "b": sums(VALUES[1:2]),
    }


@pytest.mark.parametrize(
    "text",
    [
        "0.1\n-2.25\n1300.5",
        "x\n0.1\n\n-2.25\n1300.5\n",
        "x\n0,1\n-2,25\n1300,5\n",
        "x,\n0.1,\n-2.25,\n1300.5,\n",
        "A title\n\nreaction time\n0.1\n-2.25\n1300.5\n",
        '"","x"\n"1",0.1\n"2",-2.25\n"3",1300.5\n',
    ],
)
def test_an_only_column_needs_no_name(text):
    assert found(summarise(file(text))) == sums(VALUES)


@pytest.mark.parametrize(
    "data",
    [
        [0.1, -2.25, 1300.5],
        ("0.1", Fraction(-9, 4), Decimal("1300.5")),
        [sp.Rational(1, 10), sp.Float(-2.25), np.float32(1300.5)],
        np.array([0.1, -2.25, 1300.5]),
        np.array([0.1, -2.25, 1300.5], np.float32),
        np.array([[0.1], [-2.25], [1300.5]]),
        np.array([(0.1,), (-2.25,), (1300.5,)], [("x", float)]),
        pd.Series([0.1, -2.25, 1300.5], index=[7, 3, 5]),
        pd.Series([0.1, -2.25, 1300.5], dtype="Float64"),
        pd.DataFrame({"x": [0.1, -2.25, 1300.5]}),
        {"x": [0.1, -2.25, 1300.5]},
        sp.Matrix(VALUES),
    ],
)
def test_python_objects_mean_the_decimals_that_they_print(data):
    assert found(summarise(data)) == sums(VALUES)


def test_long_numbers_keep_every_digit():
    cells = ["1000000000000000000000.000000000000000000001", "9007199254740993", "1e-300"]
    assert found(summarise(file("\n".join(cells)))) == sums([Fraction(cell) for cell in cells])
    assert summarise([2**53 + 1, 0.5]).total == 2**53 + Fraction(3, 2)
    assert summarise(np.array([2**62, 2**62])).squares == 2**125


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_any_double_is_read_as_it_prints(values):
    assert printed_decimals(np.array(values)).fractions() == [Fraction(repr(v)) for v in values]


def test_doubles_at_ties_and_powers_are_read_as_they_print():
    random, tens = np.random.default_rng(0), 10.0 ** np.arange(-9, 19)
    values = np.r_[
        random.normal(size=4000) * random.choice(tens, 4000),
        random.integers(1, 2**20, 4000) / 2.0 ** random.integers(0, 30, 4000),
        2.0 ** np.arange(-30, 60),
        -random.integers(2**30, 2**50, 4000) / 2.0 ** random.integers(0, 30, 4000),
        tens,
        np.nextafter(tens, 0),
    ]
    for part in np.array_split(values[np.argsort(abs(values))], 20):
        assert found(summarise(part)) == sums([Fraction(repr(v)) for v in part.tolist()])


def test_sums_run_over_many_blocks_without_overflow():
    size, value = 2 * MOST_ROWS + 5, Fraction("999999.9999999999")
    assert found(summarise(np.full(size, float(value)))) == (size, size * value, size * value**2)


@pytest.mark.slow
def test_memory_does_not_grow_with_the_rows(monkeypatch):
    monkeypatch.setattr(files, "_START_BYTES", 1000)

    def peak(rows):
        source = file("x\n" + "1.25\n" * rows)
        tracemalloc.start()
        try:
            assert summarise(source).size == rows
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(12 * MOST_ROWS) < 1.5 * peak(4 * MOST_ROWS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,x\n1,NA\n", "every value of 'x' is missing"),
        ("a,x\n1,2\n\n3,\n4,-\n", "row 5, column 'x': '-' is not a number"),
        ("x\n1.000\n2.000\n950\n", "row 2, column 'x': '1.000' is ambiguous"),
        ("a;x\nb;1,200\nc;45\n", "'1,200' is ambiguous"),
        ("a,x\n1,12 ms\n", "row 2, column 'x': '12 ms' is not a number"),
        ("a,x\n1,inf\n", "'inf' is not a number"),
        ("a,x\n1,1_000\n", "'1_000' is not a number"),
        ("a,x\n1,1/0\n", "'1/0' is not a number"),
        ('a,x\n1,"1\n2"\n', "row 2, column 'x'"),
        ("a,x\n1,2\n3\n", "row 3, column 'x': the row ends"),
        ("a,x\n1,2,5\n", "row 2: 3 cells, but 2 columns"),
        ('a,x\n1,2\n3,"4\n5,6\n', "row 3: check its quotes"),
        ('a,x\n1,"1,234"\n', "'1,234' is ambiguous"),
        ("a;x\n1;1.234\n2;987\n", "'1.234' is ambiguous"),
        ("a;x\n1;2,5\n2;1.234\n", "'1.234' is ambiguous"),
        ("a;x\n1;2,5\n2;3.5\n", "row 3, column 'x': '3.5' has another decimal mark"),
        ("1,2\na,x\n3,4\n", "row 1: values stand above the header"),
        ("a,x\n1,1e999999999\n", "past the limit"),
        ("a,x\n1," + "1" * 5000 + "\n", "longer than the limit"),
        ("a,y\n1,2\n", "no column 'x'; it has 'a', 'y'"),
        ("x,x\n1,2\n", "2 columns named 'x'"),
        ("1,2\n", "no header"),
        ("a,x\n", "no rows"),
        ("\n", "is empty"),
    ],
)
def test_a_fault_is_named_with_its_place(text, message):
    with pytest.raises(InputError, match=message):
        summarise(file(text), "x")


def test_a_neighbouring_column_can_settle_the_decimal_mark():
    assert summarise(file("a;x\n1.5;1.234\n"), "x").total == Fraction("1.234")
    assert summarise(file("a;x\n1;1,234\n"), "x").total == Fraction("1.234")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (file("#DIV/0!\n5.1\n4.9\n"), "row 1, column 1: '#DIV/0!' is not a number"),
        (file("-Inf\n5.1\n4.9\n"), "row 1, column 1: '-Inf' is not a number"),
        (file(pd.Series([1.5, 2.5]).to_csv(index=False)), "row 1: this may be data"),
        ([1, sp.sqrt(2)], "not a number"),
        ([[1, 2], [3]], "differ in length"),
        ({"a": [1], "b": [1, 2]}, "1 and 2 rows"),
        ({"a": [1], "b": [2]}, "name one of 'a', 'b'"),
        ([], "no rows"),
        (3, "must be a file"),
        ("absent.csv", "cannot read absent.csv"),
        ([Fraction(1, k**900) for k in (7, 11, 13, 17, 19)], "common denominator"),
    ],
)
def test_a_bad_object_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        summarise(data)


def test_kinds_are_enforced():
    assert summarise(file("Yes\nno\nTRUE\n1\n"), kind="binary").total == 3
    assert summarise(np.array([True, False]), kind="binary").total == 1
    for kind, bad in ("binary", 2), ("count", 1.5), ("nonnegative", -1):
        with pytest.raises(InputError, match=f"row 2, column 1: {bad} is not"):
            summarise([1, bad], kind=kind)


@pytest.mark.parametrize(
    "data",
    [
        [1.0, float("nan"), 2.5],
        [1, None, 2.5],
        np.array([1, np.nan, 2.5]),
        np.ma.array([1.0, 2.0, 2.5], mask=[0, 1, 0]),
        pd.Series([1, pd.NA, 2.5], dtype="Float64", name="x"),
        file("NA\n1\n2.5\n"),
        file('x\n1\n""\n2.5\n'),
        file("x\n1\n\n2.5\n\n\n"),
        file("x\n1\n n/a \n2,5\n"),
    ],
)
def test_a_missing_value_is_left_out_and_counted(data):
    summary = summarise(data)
    assert (summary.size, summary.total, summary.missing) == (2, 3.5, 1)


def test_columns_lose_their_own_gaps_and_rows_lose_any():
    text = "a,b\n1,2\n2,NA\n4,7\n,5\n,6\n"
    assert [(s.size, s.missing) for s in summarise_columns(file(text))] == [(3, 2), (4, 1)]
    rows = summarise_rows(file(text))
    assert (rows.size, rows.missing, rows.products) == (2, 3, [[17, 30], [30, 53]])
    assert (rows.scatter(0, 1), found(rows.difference(1, 0))) == (7.5, sums([1, 3]))
    assert read_columns(file(text), ["b", "a"]) == ({"b": [2, 7], "a": [1, 4]}, 3)


@pytest.mark.parametrize("gap", [None, np.nan, "", "NA"])
def test_groups_count_their_missing_values_and_labels(gap):
    frame = pd.DataFrame({"x": [1, 2, np.nan, 4, 5], "g": ["a", gap, "a", "None", gap]})
    groups = summarise_groups(frame, "x", "g")
    assert {name: (s.total, s.missing) for name, s in groups.items()} == {
        "a": (1, 1),
        "None": (4, 0),
    }
    assert groups.unlabelled == 2


@pytest.mark.parametrize(
    "labels", [("birch", "Birch"), ("1", "1.0"), ("07", "7"), ("drug", "drug."), ("a b", "a  b")]
)
def test_labels_that_look_alike_are_named(labels):
    with pytest.raises(InputError, match=f"{labels[0]!r} and {labels[1]!r} may be one group"):
        summarise_groups(file("x,g\n1,{}\n2,{}\n".format(*labels)), "x", "g")


def test_swapped_columns_are_refused_before_the_file_is_read(monkeypatch):
    monkeypatch.setattr(files, "_START_BYTES", 1000)
    source = file("arm,score\n" + "".join(f"{k % 2},{k}.5\n" for k in range(100_000)))
    with pytest.raises(InputError, match=r"more than 1,000 groups .* swapped"):
        summarise_groups(source, "arm", "score")
    assert source.read()


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("Mean,6.33\nSD,1.53\n", "row 5: 'Mean' looks like a summary"),
        ("Total (n=3),19\n", "row 5: 'Total .n=3.' looks"),
        ("Average score:,6.3\n", "row 5"),
        ("Std. Dev.,1.5\n", "row 5"),
        ("drug total,19\nd,1\ne,2\nf,4\nplacebo total,7\n", "row 5: 'drug total'"),
        (",19\n", "row 5: it holds the total"),
        (",6.33\n,1.53\n", "row 5: it holds the mean"),
        ("\nall,19\n", "row 6: it holds the total"),
        ("d,1.5\ne,2\nyhteensä,22.5\n", "row 7: it holds the total"),
    ],
)
def test_a_summary_row_is_named(rest, message):
    with pytest.raises(InputError, match=message):
        summarise(file("id,score\na,5\nb,6\nc,8\n" + rest), "score")


@pytest.mark.parametrize(
    "rest",
    [
        "d,19\n",
        "d,19\ne,1\nf,2\n",
        ",7\n",
        "Max,8\n",
        "total knee,3\n",
        "above average,3\n",
        "mean,1\nmean,2\n",
    ],
)
def test_an_observation_is_not_taken_for_a_summary(rest):
    summary = summarise(file("id,score\na,5\nb,6\nc,8\n" + rest), "score")
    assert summary.size == 3 + rest.count("\n")


def test_an_only_column_has_no_labels_but_its_total_stands_apart():
    with pytest.raises(InputError, match="row 6: it holds the total"):
        summarise(file("x\n5\n6\n8\n\n19\n"))


def test_three_decimals_are_thousands_only_where_that_fits():
    assert summarise(file("x\n1.250\n2.125\n3\n")).total == 6.375
    with pytest.raises(InputError, match="ambiguous"):
        summarise(file("x\n1.000\n2.000\n"), kind="count")


def test_standard_input_is_read_and_left_open(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(file("a\tb\n1\t2\n3\t8\n")))
    first, second = summarise_columns("-")
    assert (first.mean, second.mean, second.variance) == (2, 5, 18)
    assert not sys.stdin.closed


@given(st.text(alphabet='x1.,;"e-\t\n\r \x00٣', max_size=40), st.sampled_from([None, "x"]))
@example('"', None)
def test_any_text_gives_a_result_or_a_clear_error(text, column):
    try:
        assert summarise(file(text), column).size > 0
    except InputError as error:
        assert "\n" not in str(error)
