"""How each figure is drawn. Series differ by marker and line, so none depends on colour."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lindley_sym.studies.experiments import BIRTHS

Data = Mapping[str, np.ndarray]

# In inches. Margins are fixed, since Matplotlib would find them by drawing everything twice.
_WIDTH = 6.3
_LEFT, _RIGHT, _TOP, _BOTTOM = 0.7, 0.15, 0.25, 0.48
_BLUE, _RED, _GREY = "#1f5fa6", "#c8372d", "#777777"
_POP = "Posterior probability, PoP"
_P_VALUE = "$p$-value"
_SIZE = "Sample size, $n$"
# Each sampling plan's column, name and look.
_PLANS: tuple[tuple[str, str, dict[str, Any]], ...] = (
    ("p_binomial", "Binomial", {"color": _BLUE, "marker": "^"}),
    ("p_negative_binomial", "Negative binomial", {"color": "black", "marker": "o"}),
)


def _panels(figure: Figure, height: float, rows: int, columns: int, **sharing: Any) -> Any:
    figure.set_size_inches(_WIDTH, height)
    across = _RIGHT + (0.08 if "sharey" in sharing else _LEFT)
    down = _TOP + (0.08 if "sharex" in sharing else _BOTTOM)
    figure.subplots_adjust(
        left=_LEFT / _WIDTH,
        right=1 - _RIGHT / _WIDTH,
        bottom=_BOTTOM / height,
        top=1 - _TOP / height,
        wspace=columns * across / (_WIDTH - _LEFT - _RIGHT - (columns - 1) * across),
        hspace=rows * down / (height - _TOP - _BOTTOM - (rows - 1) * down),
    )
    return figure.subplots(rows, columns, **sharing)


def _where(data: Data, **wanted: Any) -> Data:
    rows = np.all([data[name] == value for name, value in wanted.items()], axis=0)
    return {name: column[rows] for name, column in data.items()}


def _against(axes: Axes, p_value: np.ndarray, posterior: np.ndarray, **look: Any) -> None:
    look = {"marker": "o", "color": _BLUE} | look
    axes.plot(p_value, posterior, linestyle="none", **look)
    axes.set_box_aspect(1)


def _equality(axes: Axes, low: float, high: float) -> None:
    axes.plot([low, high], [low, high], "--", color=_GREY, linewidth=0.8, zorder=1)
    axes.set(xlim=(low, high), ylim=(low, high))


def _unit_square(axes: Axes, p_value: np.ndarray, posterior: np.ndarray, **look: Any) -> None:
    _against(axes, p_value, posterior, **look)
    _equality(axes, -0.03, 1.03)
    axes.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    gap = np.abs(p_value - posterior).max(initial=0)
    shown = np.format_float_positional(gap, precision=2, unique=False, fractional=False)
    axes.text(0.04, 0.96, f"largest gap\n{shown}", transform=axes.transAxes, va="top", size=8)


def coin_priors(figure: Figure, data: Data) -> None:
    whole, corner = _panels(figure, 5.0, 2, 1)
    for axes, rows in (whole, data["prior_shape"] > 0), (corner, data["prior_shape"] <= 0.1):
        axes.plot(data["prior_shape"][rows], data["posterior"][rows], color=_BLUE, label="PoP")
        level = data["p_negative_binomial"][0]
        label = f"Negative binomial {_P_VALUE}, {level:.4f}"
        axes.axhline(level, color="black", linestyle="--", linewidth=0.9, label=label)
        axes.set_ylabel("$P(H_0 \\mid y)$")
    level = data["p_binomial"][0]
    whole.axhline(level, color=_GREY, linestyle=":", label=f"Binomial {_P_VALUE}, {level:.4f}")
    whole.set(xlabel="Prior parameters, $\\alpha = \\beta$", xlim=(0, 2), ylim=(0.028, 0.078))
    whole.legend(loc="upper left", bbox_to_anchor=(0, 0.88))
    corner.set(xlabel="$\\alpha = \\beta$, on a logarithmic scale", xscale="log", xlim=(1e-6, 0.1))
    corner.set_yticks([0.033, 0.034])


def births_fixed(figure: Figure, data: Data) -> None:
    by_size, by_p = _panels(figure, 3.0, 1, 2, sharey=True)
    for (column, name, look), line in zip(_PLANS, ("-", "--"), strict=True):
        ratio = data[column] / data["posterior"]
        by_size.plot(data["trials"], ratio, line, label=name, markevery=20, **look)
        by_p.plot(data[column], ratio, line, markevery=20, **look)
    limit = 1 / (2 * (1 - BIRTHS))
    for axes in by_size, by_p:
        axes.axhline(limit, color=_GREY, linestyle=":", label=f"Binomial limit, {limit:.4f}")
    by_size.set(xlabel=_SIZE, xscale="log", ylabel=f"{_P_VALUE} / PoP")
    by_p.set(xlabel=_P_VALUE, xlim=(-0.02, 0.53))
    by_size.legend()


def births_random(figure: Figure, data: Data) -> None:
    panels = _panels(figure, 3.0, 1, 2, sharey=True)
    for axes, (column, name, look) in zip(panels, _PLANS, strict=True):
        axes.axhline(1, color=_GREY, linestyle="--", linewidth=0.8)
        ratio = data[column] / data["posterior"]
        axes.plot(
            data["trials"], ratio, linestyle="none", markersize=2.5, markeredgewidth=0.4, **look
        )
        axes.set(title=name, xlabel=_SIZE, xscale="log")
    panels[0].set_ylabel(f"{_P_VALUE} / PoP")


def coin_random(figure: Figure, data: Data) -> Any:
    panels = _panels(figure, 6.0, 2, 2)
    top = max(data[column].max() for column, _, _ in _PLANS)
    for (whole, corner), (column, name, look) in zip(panels.T, _PLANS, strict=True):
        p_value, posterior = data[column], data["posterior"]
        _against(whole, p_value, posterior, **look)
        _equality(whole, -0.03 * top, 1.05 * top)
        whole.set(title=name, xlabel=_P_VALUE, ylabel=_POP)
        small = p_value < 0.002
        _against(corner, p_value[small], posterior[small], **look)
        _equality(corner, data["posterior"].min() / 2, 0.004)
        corner.set(xscale="log", yscale="log", xlabel=f"{_P_VALUE}, below 0.002", ylabel=_POP)
    return panels[0]


def coin_fixed(figure: Figure, data: Data) -> None:
    original = _where(data, trials=12)
    for axes, (column, _, _) in zip(coin_random(figure, data), _PLANS, strict=True):
        look = {"color": _RED, "markerfacecolor": _RED, "markersize": 7}
        _against(axes, original[column], original["posterior"], **look)
        point = original[column][0], original["posterior"][0]
        axes.annotate("$n = 12$, $y = 9$", point, (8, -7), textcoords="offset points", size=9)


def multivariate(figure: Figure, data: Data) -> None:
    panels = _panels(figure, 4.4, 2, 3, sharex=True, sharey=True)
    for column, variance in zip(panels.T, np.unique(data["prior_variance"]), strict=True):
        part = _where(data, prior_variance=variance)
        for axes, name, ending in zip(column, ("One", "Two"), ("", "_two_sided"), strict=True):
            look = {"marker": ".", "markersize": 1.5}
            _unit_square(axes, part[f"p_value{ending}"], part[f"posterior{ending}"], **look)
            axes.set_title(f"{name}-sided, $\\sigma_0^2 = {variance}$")
    _label_edges(panels)


def random_effects(figure: Figure, data: Data) -> None:
    panels = _panels(figure, 3.45, 2, 4, sharex=True, sharey=True)
    designs = np.unique(np.c_[data["clusters"], data["cluster_size"]], axis=0)
    for column, (clusters, size) in zip(panels.T, designs, strict=True):
        for axes, parameter, marker in zip(column, ("slope", "variance"), "o^", strict=True):
            part = _where(data, clusters=clusters, cluster_size=size, parameter=parameter)
            _unit_square(axes, part["p_value"], part["posterior"], marker=marker)
        column[0].set_title(f"$n = {clusters}$, $J = {size}$")
    _label_edges(panels)
    panels[0, 0].set_ylabel("Test 1: PoP of $\\beta_1 \\leq \\delta$")
    panels[1, 0].set_ylabel("Test 2: PoP of $\\tau^2 \\leq \\xi$")


def non_normal(figure: Figure, data: Data) -> None:
    panels = _panels(figure, 3.35, 1, 2, sharey=True, squeeze=False)
    for axes, model in zip(panels[0], ("exponential", "poisson"), strict=True):
        part = _where(data, model=model)
        _unit_square(axes, part["p_value"], part["posterior"], marker=".", markersize=2)
        axes.set_title(f"{model.capitalize()} distribution")
    _label_edges(panels)


def _label_edges(panels: np.ndarray) -> None:
    for axes in panels[-1]:
        axes.set_xlabel(_P_VALUE)
    for axes in panels[:, 0]:
        axes.set_ylabel(_POP)


def paradox(figure: Figure, data: Data) -> None:
    axes = _panels(figure, 3.6, 1, 1)
    looks = (("-", "black"), ("--", _BLUE), ("-.", _RED))
    for p_value, (line, colour) in zip(np.unique(data["p_value"])[::-1], looks, strict=True):
        part = _where(data, p_value=p_value)
        label = f"Point null, $p = {p_value:g}$"
        axes.plot(part["size"], part["point_null_posterior"], line, color=colour, label=label)
    flat = _where(data, p_value=data["p_value"].max())
    label = "Flat prior, $p = 0.05$"
    axes.plot(flat["size"], flat["posterior_two_sided"], ":", color="black", label=label)
    axes.axhline(0.5, color=_GREY, linewidth=0.5, zorder=1)
    axes.set(xscale="log", xlim=(1, data["size"].max()), ylim=(0, 1.02))
    axes.set(xlabel=_SIZE, ylabel="$P(H_0 \\mid \\mathrm{data})$")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.08))
