"""How far the population has moved from the baseline."""

from rocaudit import formats
from rocaudit.model.estimate import Estimate
from rocaudit.sections.credit import drift, lights, portfolio
from rocaudit.sections.section import Part, Section
from rocaudit.stats.credit.stability import LARGE_PSI, MODERATE_PSI, critical_psi, psi_terms
from rocaudit.study import Study


def compute(study: Study) -> Part:
    part = Part(details={"compared": []})
    rows, found, tests = portfolio.population(study), [], []
    for reference in drift.from_baseline(study):
        current, then = reference.spread_of(rows), reference.spread
        index, test = reference.compare(rows, current)
        part.add(index)
        tests.append(test)
        critical = Estimate(f"{index.metric}_critical", note=index.note)
        if index.df:
            value = critical_psi(current.observations, then.observations, int(index.df) + 1, 1 - study.level)
            critical = critical.with_(value=value, note="")
        part.add(critical, model=index.model)
        part.details["compared"].append(
            {
                "metric": index.metric,
                "model": index.model,
                "bins": reference.scale.names if reference.scale else [str(n + 1) for n in range(len(then.masses))],
                "baseline": {"masses": then.masses, "shares": then.shares, "rows": then.observations},
                "current": {"masses": current.masses, "shares": current.shares, "rows": current.observations},
                "terms": psi_terms(current, then),
            }
        )
        found.append(index)
    compared = {index.model for index in found}
    part.details["not_compared"] = [model.name for model in study.scored if model.name not in compared]
    if estimated := [index for index in found if index.value is not None]:
        _describe(part, study, estimated[0])
    drift.add_shift_tests(part, study, tests)
    return lights.with_lights(part, study)


def _describe(part: Part, study: Study, index: Estimate) -> None:
    value = index.value or 0
    size = "large" if value > LARGE_PSI else "moderate" if value > MODERATE_PSI else "small"
    text = f"The PSI of {index.model or 'the grades'} is {formats.shown(index, (MODERATE_PSI, LARGE_PSI)).value}"
    text += " over all periods" if study.plan.data.period else ""
    text += f": by convention a {size} shift"
    if index.p_value is not None:
        beyond = portfolio.rejects(index, study)
        text += f", {'and' if beyond != (size == 'small') else 'but'} {'beyond' if beyond else 'within'} chance"
    part.conclude(f"{text}.", "psi")


SECTION = Section(
    "stability", "Population stability", compute, lambda study: study.baseline is not None, f"{__name__}.figures"
)
