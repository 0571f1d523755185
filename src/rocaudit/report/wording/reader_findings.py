"""What is said of a reader study. Each public function words the finding whose code is its name."""

from collections.abc import Sequence

from rocaudit.model.estimate import Estimate
from rocaudit.report import numbers
from rocaudit.report.numbers import with_interval
from rocaudit.report.wording.context import Context
from rocaudit.report.wording.names import counted
from rocaudit.text import listed


def decisions_compared(context: Context, sensitivity: Estimate, specificity: Estimate) -> str:
    return (
        f"From {sensitivity.versus} to {sensitivity.model}, sensitivity changes by {with_interval(sensitivity)}, and "
        f"specificity by {with_interval(specificity)}."
    )


def standalone_compared(context: Context, *differences: Estimate) -> str:
    assert context.plan.readers is not None
    against = listed(f"{with_interval(each)} in {each.versus}" for each in differences)
    return (
        f"The {context.measure(differences[0])} of {context.plan.readers.standalone} alone minus the readers’ mean is "
        f"{against}."
    )


def readers_ahead(context: Context, modalities: Sequence[str], higher: Sequence[int], readers: int) -> str:
    (most, ahead), (fewest, behind) = sorted(zip(higher, modalities, strict=True), reverse=True)
    if not most:
        return f"Every reader has the same AUC in {listed(modalities)}."
    if most == readers:
        return f"Every one of the {readers} readers has a higher AUC in {ahead} than in {behind}."
    others = f", and {fewest} in {behind}" if fewest else ""
    return f"Of the {readers} readers, {most} {'has' if most == 1 else 'have'} the higher AUC in {ahead}{others}."


def reader_below_chance(context: Context, *aucs: Estimate) -> str:
    who = listed((f"{auc.subset[0][1]} in {auc.model}" for auc in aucs), 3)
    return f"The AUC of reader {who} is shown to lie below 0.5. Check that the scale was not used in reverse."


def few_readers(context: Context, readers: Estimate, least: int) -> str:
    return (
        f"Only {counted(readers.value or 0, 'reader')}, who say little of other readers. The intervals are shown to "
        f"hold from {least}."
    )


def few_cases(context: Context, *sizes: Estimate, least: int) -> str:
    classes = (
        context.names.members(context.classes[size.metric == "positives"], size.value, clusters=True) for size in sizes
    )
    return f"Only {listed(classes)}. The intervals are shown to hold from {least} of each class."


def design_incomplete(context: Context, unpaired: int) -> str:
    fault = (
        f"In {counted(unpaired, 'instance')}, a reader read a {context.names.cluster} in only some of the modalities"
        if unpaired
        else f"The readers read different {context.names.clusters}, which do not form separate blocks"
    )
    return f"{fault}. The results assume that the missing {context.names.rows} were no harder or easier than the rest."


def standalone_on_other_cases(context: Context, lacking: int, extra: int) -> str:
    assert context.plan.readers is not None
    faults = [f"lacks {numbers.count(lacking)} of the readers’ {context.names.clusters}"] if lacking else []
    faults += [f"has {context.names.counted_clusters(extra)} that no reader read"] if extra else []
    return (
        f"{context.plan.readers.standalone} {' and '.join(faults)}. If those are harder or easier than the rest, its "
        "comparison with the readers is unfair."
    )


def small_reader_subgroups(context: Context, *sizes: Estimate) -> str:
    levels = listed((context.names.subset(size.subset) for size in sizes), 3)
    return f"Too few {context.names.clusters} or readers to say much of {levels}."


def looks_like_reader_study(context: Context) -> str:
    reader, case = context.account.reader_columns
    return (
        f"This looks like a reader study: most values of “{case}” have several of “{reader}”. If the results are those "
        "readers’ own, the intervals are too narrow: use [readers] in the plan, as rocaudit init proposes."
    )
