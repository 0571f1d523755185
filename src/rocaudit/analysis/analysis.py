"""What every analysis provides."""

from collections.abc import Callable
from typing import NamedTuple

from rocaudit.analysis.store import Store
from rocaudit.analysis.study import Study


class Analysis(NamedTuple):
    # Also the name of the section that shows it.
    name: str
    run: Callable[[Study, Store], None]
    applies: Callable[[Study], object] = lambda study: True
