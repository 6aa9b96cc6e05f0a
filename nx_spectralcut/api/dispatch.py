"""Registration of the public functions with NetworkX's dispatcher."""

from collections.abc import Callable
from typing import Any, TypeVar

import networkx as nx

Function = TypeVar("Function", bound=Callable[..., Any])


def dispatchable(function: Function) -> Function:
    """Give `function` NetworkX's ``backend=`` keyword.

    It declares no graph, or NetworkX would convert a snapshot, and the answer would change form.
    """
    # The prefix avoids a clash with any function that NetworkX may add under the same name.
    return nx._dispatchable(function, name=f"spectralcut_{function.__name__}", graphs=None)
