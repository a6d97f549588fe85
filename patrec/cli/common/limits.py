"""`--limit NAME=N`, which goes before or after the name of any command."""

from dataclasses import asdict
from functools import partial
from typing import Any

import click


class _Limit(click.ParamType):  # type: ignore[type-arg]
    name = "NAME=N"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from patrec_syntax.rules.diagnostics import did_you_mean

        name, _, text = value.partition("=")
        name, known = name.strip().lower(), _in_force()
        if name not in known:
            hint = did_you_mean(name, known) or f"the limits are {', '.join(known)}"
            self.fail(f"there is no limit {name!r}; {hint}", param, ctx)
        try:
            number = float(text)
        except ValueError:
            number = -1.0
        if not (0 <= number <= 1e18 and number.is_integer()):
            self.fail(f"write a whole number up to 1e18, as in {name}={10 * known[name]:_}", param, ctx)
        return name, int(number)

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        pairs = (f"{name}={value:_}" for name, value in _in_force().items())
        return [CompletionItem(pair) for pair in pairs if pair.startswith(incomplete)]


def _in_force() -> dict[str, int]:
    from patrec_base import limits

    return asdict(limits)


def _enforce(context: click.Context, _option: click.Parameter, pairs: tuple[tuple[str, int], ...]) -> None:
    """Until the command ends, since another may be run in the same process."""
    for name, value in pairs:
        from patrec_base import limits

        context.find_root().call_on_close(partial(setattr, limits, name, getattr(limits, name)))
        setattr(limits, name, value)


limit = click.Option(
    ["--limit"],
    type=_Limit(),
    metavar="NAME=N",
    multiple=True,
    is_eager=True,
    expose_value=False,
    callback=_enforce,
    help="Change a limit on size or work, as in chart=1e9. Repeat it for more.",
)
