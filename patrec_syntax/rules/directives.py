"""What a grammar file says besides its rules: check digits and examples."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from patrec_syntax.rules.diagnostics import Place, did_you_mean, error

_MODULE = re.compile(r"[a-z]\w*(\.[a-z]\w*)?", re.ASCII)


@dataclass(frozen=True)
class Check:
    """A check digit, by its python-stdnum name, of the whole reading or of each part named `nonterminal`.

    >>> Check("luhn").passes("79927398713")
    True
    """

    name: str
    nonterminal: str | None = None
    place: Place | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        self._module()

    def passes(self, symbols: Sequence[str]) -> bool:
        """Whether the symbols, written together, have the right check digit."""
        is_valid = self._module().is_valid
        try:
            return bool(is_valid("".join(symbols)))
        except ValueError:  # Some checks give thousands of digits to `int`, which refuses them.
            return False

    def _module(self) -> Any:
        module = None
        if _MODULE.fullmatch(self.name):
            with suppress(ImportError):
                module = import_module(f"stdnum.{self.name}")
        if not hasattr(module, "is_valid"):
            from stdnum.util import get_number_modules

            known = [module.__name__.removeprefix("stdnum.") for module in get_number_modules()]
            message = f"python-stdnum has no check named `{self.name}`"
            raise error("unknown-check", message, self.place, did_you_mean(self.name, known))
        return module


@dataclass(frozen=True)
class Example:
    """A text that the grammar should accept, or should reject."""

    text: str
    accepted: bool
    place: Place | None = field(default=None, compare=False, repr=False)
