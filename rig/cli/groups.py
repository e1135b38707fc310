"""Sets of options that a command takes as one parameter."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")


def option_group(
    name: str, build: Callable[..., object]
) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Show typer the parameters of `build` in place of `name`, which receives what it returns."""

    def decorate(command: Callable[..., Result]) -> Callable[..., Result]:
        added = inspect.signature(build).parameters

        @functools.wraps(command)
        def run(**options: Any) -> Result:
            group = build(**{each: options.pop(each) for each in added})
            return command(**options, **{name: group})

        parameters = [
            each.replace(kind=inspect.Parameter.KEYWORD_ONLY)
            for own in inspect.signature(command).parameters.values()
            for each in (added.values() if own.name == name else [own])
        ]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return run

    return decorate
