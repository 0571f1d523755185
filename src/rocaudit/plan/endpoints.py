"""Several outcomes in one plan. Each is analysed under a plan of its own, which has only its label and models."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from rocaudit.errors import InputError, quoted, suggest
from rocaudit.plan.models import Endpoint
from rocaudit.plan.schema import Plan


def check_endpoints(plan: Plan) -> None:
    names = [endpoint.name for endpoint in plan.endpoints]
    if names and (plan.data.label or plan.models):
        raise InputError(
            "The plan has endpoints, and also a label or models of its own.",
            "Give those in each [[endpoints]] table, and neither as flags nor as data.label or [[models]].",
        )
    if repeated := [name for name, uses in Counter(names).items() if uses > 1]:
        raise InputError(f"Two endpoints are named {quoted(repeated)}.", "Give each its own name.")
    for position, criterion in enumerate(plan.criteria, 1):
        if criterion.endpoint and criterion.endpoint not in names:
            advice = suggest(criterion.endpoint, names) if names else "The plan has no endpoints: remove it."
            raise InputError(
                f"criteria[{position}].endpoint is {quoted([criterion.endpoint])}, which is unknown.", advice
            )
        if not criterion.endpoint and len(names) > 1:
            raise InputError(f"criteria[{position}] names no endpoint.", f"Set endpoint to one of {quoted(names)}.")


def endpoint_plans(plan: Plan) -> dict[str, Plan]:
    """Each endpoint's own plan, by name. A plan without endpoints is its own, with an empty name."""
    return {endpoint.name: _for_endpoint(plan, endpoint) for endpoint in plan.endpoints} or {"": plan}


def with_endpoint_plans(plan: Plan, own: Mapping[str, Plan]) -> Plan:
    """The whole plan, with the positive classes and models that the endpoints' own plans were given from the data."""
    if not plan.endpoints:
        return own[""]
    endpoints = (
        endpoint.model_copy(update={"positive": own[endpoint.name].data.positive, "models": own[endpoint.name].models})
        for endpoint in plan.endpoints
    )
    return plan.model_copy(update={"endpoints": tuple(endpoints)})


def criteria_of(plan: Plan, name: str) -> list[int]:
    """The places in the plan of an endpoint's criteria."""
    return [place for place, criterion in enumerate(plan.criteria) if criterion.endpoint in (name, None)]


@contextmanager
def naming_endpoint(plan: Plan, name: str) -> Iterator[None]:
    """A refusal within names the endpoint, and numbers its criteria as the whole plan does."""
    try:
        yield
    except InputError as error:
        if not name:
            raise
        places = criteria_of(plan, name)
        message = re.sub(r"^criteria\[(\d+)\]", lambda found: f"criteria[{places[int(found[1]) - 1] + 1}]", str(error))
        raise InputError(f"Endpoint {quoted([name])}: {message}") from None


def _for_endpoint(plan: Plan, endpoint: Endpoint) -> Plan:
    own = endpoint.model_dump(exclude={"name", "models"}, exclude_none=True)
    criteria = tuple(plan.criteria[place] for place in criteria_of(plan, endpoint.name))
    changes = {"data": plan.data.model_copy(update=own), "models": endpoint.models, "criteria": criteria}
    return plan.model_copy(update=changes | {"endpoints": ()})
