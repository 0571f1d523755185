"""Reading the results that any release stored. A stored file is never rewritten: it is migrated in memory."""

import json

from rocaudit.model.migrations.format_1 import to_format_2
from rocaudit.model.results import Results


def parse_results(content: bytes) -> Results:
    """Raises ValueError if the content is not a report's results."""
    stored = json.loads(content)
    if not (isinstance(stored, dict) and stored.get("format_version") == 1):
        return Results.model_validate_json(content)
    try:
        return to_format_2(stored)
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"not results of format 1: {error!r}") from error
