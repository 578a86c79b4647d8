import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import goodfit as gf
from goodfit import limits
from goodfit.formula.parser import parse_expression
from goodfit.formula.syntax import deparse, ungroup, with_children

DATA = {
    "y": [1.0, 3, 2, 5, 4, 8, 7, 9, 12, 10, 15, 13],
    "x": [float(k) for k in range(1, 13)],
    "z": [2.0, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8],
    "g": list("abcabcabcabc"),
    "flag": [True, False] * 6,
}


# The right column is R's deparse(quote(...)).
@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("a+b*c", "a + b * c"),
        ("a / b ** 2", "a/b^2"),
        ("-a^2", "-a^2"),
        ("a^-b", "a^-b"),
        ("(a+b)^2", "(a + b)^2"),
        ("poly(x,2,raw=TRUE)", "poly(x, 2, raw = TRUE)"),
        ("100000*x", "1e+05 * x"),
        (".0001+0.001", "1e-04 + 0.001"),
        ("`a b`+`c`", "`a b` + c"),
        ("g=='a'&x>=1", 'g == "a" & x >= 1'),
    ],
)
def test_text_is_printed_as_r_prints_it(typed, printed):
    assert deparse(parse_expression(typed)) == printed


@pytest.mark.parametrize(
    ("model", "message", "spot"),
    [
        ("y ~ print(x)", "no function 'print'", "print"),
        ("y ~ x + zz", "Did you mean 'z'", "zz"),
        ("y ~ (x + z", "never closed", "("),
        ("y ~ x +", "missing at the end", ""),
        ("y ~ 2x", "operator is missing", "x"),
        ("y ~ x $ z", "backticks", "$"),
        ("y ~ `x", "never closed", "`"),
        ("y ~ x + 2", "not a term", "2"),
        ("y ~ (x - 3)^2", "I()", "3"),
        ("y ~ poly(x, 0)", "whole number from 1", "0"),
        ("y ~ log(factor(x))", "whole term", "factor"),
        ("y ~ x + (1 | g)", "uses no column|random effects", "1 | g"),
        ("y ~ I(g == 1)", "compares text with a number", "g == 1"),
        ("y ~ 0", "nothing to fit", "0"),
        ("y ~ x ~ z", "not expected", "~"),
        ("y ~ __import__('os')", "no column|no function", "__import__('os')"),
    ],
)
def test_a_fault_is_pointed_at(model, message, spot):
    with pytest.raises(gf.GoodfitError, match=message) as caught:
        gf.fit(model, DATA)
    shown, marks = str(caught.value).splitlines()[1:3]
    assert shown[marks.index("^") : len(marks)] == spot


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("y ~ " + "(" * 5000 + "x" + ")" * 5000, "nested"),
        ("y ~ I(" + "x + " * 5000 + "x)", "nested"),
        ("y ~ " + "-" * 5000 + "x", "nested"),
        ("y ~ " + "x + " * limits.FORMULA_CHARACTERS + "x", "characters"),
        ("y ~ " + "*".join(f"I(x + {k})" for k in range(40)), "terms"),
        ("y ~ (" + "+".join(f"I(x + {k})" for k in range(40)) + ")^40", "terms"),
        ("y ~ poly(x, 1e9)", "whole number"),
        ("y ~ " + ":".join(f"poly(x + {k}, 9)" for k in range(9)), "coefficients"),
    ],
    ids=range(8),
)
def test_past_a_limit_the_model_is_refused(model, message):
    with pytest.raises(gf.GoodfitError, match=message):
        gf.fit(model, DATA)


def test_a_long_sum_is_not_deep():
    fit = gf.fit("y ~ " + " + ".join(["x", "z"] * 3000), DATA)
    assert list(fit.coef) == ["(Intercept)", "x", "z"]


LEAVES = ["x", "z", "g", "flag", "y", ".", "0", "1", "2", "0.5", "1e300", '"a"', "TRUE", "pi"]
CALLS = ["", "I", "log", "exp", "factor", "scale", "offset", "poly", "relevel", "is.na", "c"]
OPERATORS = ["+", "+", "-", "*", "/", ":", "^", "%in%", "==", "<", "&", "|", "%%"]
expressions = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.one_of(
        st.builds("{} {} {}".format, inner, st.sampled_from(OPERATORS), inner),
        st.builds("{}({})".format, st.sampled_from(CALLS), inner),
        st.builds("{}({}, {})".format, st.sampled_from(CALLS[1:]), inner, inner),
        st.builds("{}{}".format, st.sampled_from("-!"), inner),
    ),
    max_leaves=6,
)
soup = st.lists(st.sampled_from([*LEAVES, *CALLS, *OPERATORS, *"()(),~=`' \n\\é"])).map("".join)


def without_brackets(node):
    return with_children(ungroup(node), without_brackets)


@given(expressions)
def test_printed_text_parses_back(text):
    node = parse_expression(text)
    assert without_brackets(parse_expression(deparse(node))) == without_brackets(node)


@settings(max_examples=600)
@given(
    st.sampled_from(["y ~ {}", "y ~ x + {}", "{} ~ x", "{}", "where", "weights"]),
    st.one_of(expressions, expressions, soup, st.text(max_size=12)),
)
def test_only_a_goodfit_error_comes_out(place, text):
    try:
        if "{}" in place:
            fit = gf.fit(place.format(text), DATA)
        else:
            fit = gf.fit("y ~ x", DATA, **{place: text})
        assert " ".join(fit.equation.split()) in " ".join(str(fit.summary()).split())
        assert fit.anova(2).rows[-1].df == fit.df_resid
        assert fit.predict(DATA, interval="confidence").height == 12
    except gf.GoodfitError as error:
        assert str(error)
