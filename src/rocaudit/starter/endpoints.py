"""Several outcomes in one file, each a column of labels with columns of scores that are named after it."""

from dataclasses import dataclass

from rocaudit import limits
from rocaudit.data.preview import ColumnPreview, Preview
from rocaudit.starter.models import ProposedModels, propose_models
from rocaudit.starter.names import mentions, other_words
from rocaudit.starter.steps import unknown_codes

_OF_A_LABEL = ("label", "class", "label filler")
_OF_AN_OUTPUT = ("output", "score", "score filler")


@dataclass(frozen=True)
class ProposedEndpoint:
    label: ColumnPreview
    models: ProposedModels
    unknown: list[str]


def propose_endpoints(preview: Preview, columns: list[ColumnPreview]) -> list[ProposedEndpoint]:
    """Empty unless there are several."""
    labels = [c for c in columns if _has_two_classes(preview, c) and not mentions(c.name, "output", "score")]
    outputs: dict[str, list[ColumnPreview]] = {}
    for column in (column for column in columns if column not in labels and column.numeric):
        owners = [label for label in labels if _is_named_after(column.name, label.name)]
        if len(owners) == 1:
            outputs.setdefault(owners[0].name, []).append(column)

    endpoints = []
    for label in (label for label in labels if label.name in outputs):
        unknown = unknown_codes(preview, label)
        own = preview.without(label.name, unknown)
        models = propose_models(own, own.column(label.name), outputs[label.name], are_outputs=True)
        if models.columns:
            endpoints.append(ProposedEndpoint(own.column(label.name), models, unknown))
    return endpoints[: limits.ENDPOINTS] if len(endpoints) > 1 else []


def _has_two_classes(preview: Preview, column: ColumnPreview) -> bool:
    if not 1 < column.distinct <= limits.CLASSES or (column.numeric and not column.whole_numbers):
        return False
    return len(preview.classes(column.name)) - len(unknown_codes(preview, column)) == 2


def _is_named_after(output: str, label: str) -> bool:
    """As `ai_effusion` and `effusion_prob_v2` are after `effusion_gt`, and `score_3` is after `label_3`."""
    subject = other_words(label, *_OF_A_LABEL) or other_words(label, "label filler")
    words = other_words(output, *_OF_AN_OUTPUT, keep=subject)
    if any(word.isdigit() for word in subject):
        return words == subject
    return bool(subject) and [word for word in words if not word.isdigit()] == subject
