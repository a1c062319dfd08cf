"""The eight tails on balls, at the current working precision."""

from flint import arb


def beta_cdf(x, a, b):
    return arb(0) if x <= 0 else arb(1) if x >= 1 else arb(x).beta_lower(a, b, regularized=1)


def beta_sf(x, a, b):
    return beta_cdf(1 - x, b, a)


def gamma_cdf(x, a):
    return arb(0) if x <= 0 else arb(x).gamma_lower(a, regularized=1)


def gamma_sf(x, a):
    return arb(1) if x <= 0 else arb(x).gamma_upper(a, regularized=1)


def normal_cdf(z):
    return normal_sf(-z)


def normal_sf(z):
    return (z / arb(2).sqrt()).erfc() / 2


def student_cdf(t, df):
    return student_sf(-t, df)


def student_sf(t, df):
    half = beta_cdf(arb(df) / (df + t * t), arb(df) / 2, arb(0.5)) / 2
    return half if t >= 0 else 1 - half if t < 0 else half.union(1 - half)
