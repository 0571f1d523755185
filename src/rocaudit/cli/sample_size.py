"""`rocaudit sample-size`."""

import math
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rocaudit.errors import InputError, quoted

if TYPE_CHECKING:
    from rocaudit.stats.sample_size import Clusters, Sites, Size, Target

_MOST_RATIO = 10_000
# The closed forms that a criterion can name. A bootstrap interval has no power formula.
_METHODS: dict[str, dict[str, tuple[str, ...]]] = {
    "proportion": {
        "independent": ("wilson", "clopper_pearson"),
        "subjects": ("added_unit", "korn_graubard"),
        "sites": ("site_cr2", "korn_graubard"),
    },
    "auc": {
        "independent": ("delong", "delong_logit"),
        "subjects": ("logit_added_unit", "obuchowski", "delong_logit"),
        "sites": ("logit_site_cr2", "obuchowski", "delong_logit"),
    },
}


def sample_size(
    expected: Annotated[float, typer.Option(metavar="P", help="The true value that you expect, such as 0.90.")],
    goal: Annotated[float, typer.Option(metavar="P", help="What the lower confidence bound must exceed.")],
    metric: Annotated[Literal["auc", "sensitivity", "specificity"], typer.Option(help="What the goal is for.")] = "auc",
    power: Annotated[float, typer.Option(metavar="P", help="The chance of clearing the goal.")] = 0.8,
    prevalence: Annotated[float | None, typer.Option(metavar="P", help="The positives' share of the study.")] = None,
    ratio: Annotated[float | None, typer.Option(metavar="R", help="Negatives per positive; 1 for an AUC.")] = None,
    confidence_level: Annotated[
        float | None, typer.Option(metavar="P", help="Of the two-sided interval. [default: 0.95]")
    ] = None,
    alpha: Annotated[float | None, typer.Option(metavar="P", help="One-sided, in place of the level.")] = None,
    method: Annotated[str | None, typer.Option(metavar="NAME", help="The criterion's method, if it names one.")] = None,
    sd_ratio: Annotated[
        float | None, typer.Option(metavar="R", help="For an AUC: the positives' score SD over the negatives'; 1.")
    ] = None,
    design_effect: Annotated[
        float | None, typer.Option(metavar="D", help="With subjects: 1 + (cluster size - 1) × their correlation.")
    ] = None,
    cluster_size: Annotated[
        float | None, typer.Option(metavar="K", help="Rows per cluster; by default the design effect, rounded up.")
    ] = None,
    sites: Annotated[int | None, typer.Option(metavar="N", help='The sites, for cluster_kind = "site".')] = None,
    site_sd: Annotated[
        float | None, typer.Option(metavar="S", help="With --sites: the SD of the true value between sites.")
    ] = None,
) -> None:
    """Give the positives and negatives needed for a lower bound to clear a goal."""
    from rocaudit.stats import sample_size as sizes

    _check_shares({"--expected": expected, "--goal": goal, "--prevalence": prevalence})
    _check_range("--power", power, 0.5, 0.999, "Write 80% as 0.80.")
    level = _level(confidence_level, alpha)
    if expected <= goal:
        raise InputError(
            f"--expected ({expected:g}) is not above --goal ({goal:g}), so no study is large enough.",
            "Give a goal below the value that you expect.",
        )
    if sd_ratio is not None and metric != "auc":
        raise InputError(f"--sd-ratio has no bearing on {metric}.", "Remove it, or use --metric auc.")
    sd_ratio = 1 if sd_ratio is None else sd_ratio
    _check_range("--sd-ratio", sd_ratio, 0.1, 10, "Use 1 if the two classes' scores are equally spread.")
    ratio, clusters = _ratio(prevalence, ratio), _clusters(design_effect, cluster_size)
    at_sites = _sites(sites, site_sd, expected, design_effect)

    _check_method(method, metric, "sites" if at_sites else "subjects" if clusters else "independent")
    target = sizes.Target(expected, goal, power, level, method or "")
    if metric == "auc":
        ratio = ratio or 1
        if at_sites:
            size = sizes.site_auc_size(target, ratio, sd_ratio, at_sites)
        else:
            size = sizes.auc_size(target, ratio, sd_ratio, clusters)
    elif at_sites:
        size = sizes.site_proportion_size(target, at_sites)
    else:
        size = sizes.clustered_proportion_size(target, clusters) if clusters else sizes.proportion_size(target)
    lines = [*_answer(metric, size, ratio, clusters), "", "Assumptions"]
    lines += [f"- {line}" for line in _assumptions(metric, target, size, ratio, sd_ratio, _design(clusters, at_sites))]
    typer.echo("\n".join(lines))


def _level(confidence_level: float | None, alpha: float | None) -> float:
    if alpha is None:
        level = 0.95 if confidence_level is None else confidence_level
        _check_range("--confidence-level", level, 0.5, 0.9999, "Write 95% as 0.95.")
        return level
    if confidence_level is not None:
        raise InputError("--alpha and --confidence-level both set the bound's level.", "Give only one.")
    _check_range("--alpha", alpha, 0.00005, 0.1, "Write a one-sided 2.5% as 0.025.")
    return round(1 - 2 * alpha, 12)


def _check_method(method: str | None, metric: str, design: str) -> None:
    offered = _METHODS["auc" if metric == "auc" else "proportion"][design]
    if method is not None and method not in offered:
        raise InputError(
            f"There is no sample size by {quoted([method])} for {metric} in this design.",
            f"Choose from {quoted(offered)}, or remove --method.",
        )


def _check_shares(options: dict[str, float | None]) -> None:
    for option, share in options.items():
        if share is not None and not 0 < share < 1:
            advice = "Write 80% as 0.80." if share > 1 else "Give a value strictly between them, such as 0.80."
            raise InputError(f"{option} is {share:g}, but must be above 0 and below 1.", advice)


def _check_range(option: str, value: float, least: float, most: float, advice: str) -> None:
    if not least <= value <= most:
        raise InputError(f"{option} is {value:g}, but must be from {least:g} to {most:g}.", advice)


def _ratio(prevalence: float | None, ratio: float | None) -> float | None:
    if prevalence is not None and ratio is not None:
        raise InputError("--prevalence and --ratio both set the mix of the classes.", "Give only one.")
    if prevalence is not None:
        _check_range("--prevalence", prevalence, 1 / _MOST_RATIO, 1 - 1 / _MOST_RATIO, "Sample each class on its own.")
        return (1 - prevalence) / prevalence
    if ratio is not None:
        _check_range("--ratio", ratio, 1 / _MOST_RATIO, _MOST_RATIO, "Give the number of negatives per positive.")
    return ratio


def _clusters(design_effect: float | None, size: float | None) -> "Clusters | None":
    from rocaudit.stats.sample_size import Clusters

    formula = "It is 1 + (cluster size - 1) × the correlation within a cluster."
    if design_effect is None:
        if size is not None:
            raise InputError("--cluster-size needs --design-effect.", formula)
        return None
    _check_range("--design-effect", design_effect, 1, 10_000, formula)
    if size is None:
        return Clusters(math.ceil(design_effect), design_effect) if design_effect > 1 else None
    _check_range("--cluster-size", size, design_effect, 10_000, f"The design effect cannot exceed it. {formula}")
    return Clusters(size, design_effect)


def _sites(count: int | None, sd: float | None, expected: float, design_effect: float | None) -> "Sites | None":
    from rocaudit.stats.intervals.added_unit import FEWEST_SITES
    from rocaudit.stats.sample_size import Sites

    if count is None and sd is None:
        return None
    meaning = "--site-sd 0.03 means that 19 sites in 20 lie within about 0.06 of the expected value."
    if count is None or sd is None:
        raise InputError("--sites and --site-sd need each other.", f"Give both. {meaning}")
    if design_effect is not None:
        raise InputError("--design-effect is for subjects as clusters, and --sites for sites.", "Give only one.")
    _check_range("--sites", count, FEWEST_SITES, 10_000, "With fewer sites the report gives no interval.")
    # No values between 0 and 1 with this mean are more spread.
    _check_range("--site-sd", sd, 0, math.sqrt(expected * (1 - expected)), meaning)
    return Sites(count, sd)


def _design(clusters: "Clusters | None", sites: "Sites | None") -> str:
    if sites:
        return (
            f"The cases are shared equally among {sites.count} sites, whose true values have an SD of {sites.sd:g}. "
            "Unequal sites need more."
        )
    if clusters:
        rows, effect = clusters.size, clusters.design_effect
        return f"Each cluster holds {rows:g} rows of one class, and the design effect is {effect:g}."
    return "Cases are independent and unweighted."


def _answer(metric: str, size: "Size", ratio: float | None, clusters: "Clusters | None") -> list[str]:
    from rocaudit.stats.sample_size import negatives_for

    decisive, other = ("Negatives", "Positives") if metric == "specificity" else ("Positives", "Negatives")
    units = {decisive: size.units}
    if ratio:
        units[other] = negatives_for(size.units, 1 / ratio if metric == "specificity" else ratio)
    rows = {name: math.ceil(count * (clusters.size if clusters else 1)) for name, count in units.items()}
    if ratio:
        units["Total"], rows["Total"] = sum(units.values()), sum(rows.values())
    lines = [
        f"{name}: {rows[name]:,}" + (f" rows in {units[name]:,} clusters" if clusters else "")
        if name in units
        else f"{name}: any number, since they have no bearing on {metric}"
        for name in ("Positives", "Negatives", "Total")[: 3 if ratio else 2]
    ]
    # Rounded down, so that it never reads as more than it is.
    return [*lines, f"Power: {math.floor(min(size.power, 0.9999) * 1000) / 10}%"]


def _assumptions(
    metric: str, target: "Target", size: "Size", ratio: float | None, sd_ratio: float, design: str
) -> list[str]:
    from rocaudit.model import catalogue

    name = "AUC" if metric == "auc" else metric
    by = f", by the method “{catalogue.method(target.method).name}”," if target.method else ""
    lines = [
        f"The true {name} is {target.expected:g}. The lower bound of its {'' if by else 'primary '}two-sided "
        f"{100 * target.level:g}% interval (one-sided alpha {round((1 - target.level) / 2, 12):g}){by} must exceed "
        f"{target.goal:g}, with {100 * target.power:g}% power."
    ]
    if metric == "auc":
        lines.append(
            f"Scores are normal within each class, on some scale, with the positives' SD {sd_ratio:g} times the "
            "negatives'. Coarse grades, or positives that look like negatives, need more cases."
        )
    else:
        lines.append("The threshold is fixed before the study.")
    if size.hits is None:
        lines.append("The power is an approximation.")
    else:
        lines.append(f"The power is exact. The goal is met if at least {size.hits:,} of the {size.units:,} are right.")
    if size.first_enough not in (None, size.units):
        lines.append(
            f"{size.first_enough:,} would also have the power, but some larger sizes would not. "
            f"From {size.units:,} on, every size has it."
        )
    if size.at_floor:
        lines.append("Fewer might have the power, but the interval has not been simulated on fewer.")
    if ratio:
        lines.append(
            f"Negatives per positive: {ratio:.4g}. If the mix is left to chance, enrol until both counts are met."
        )
    lines.append(design)
    return [*lines, "The counts are of cases analysed, so allow for losses. The power is for this one criterion."]
