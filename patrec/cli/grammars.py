"""`patrec grammars`: list the grammar library, or print one of its files."""

from pathlib import Path
from typing import Any

import click

from patrec.cli.common import options
from patrec.cli.common.output import print_json
from patrec.cli.common.values import Name
from patrec_base import InputError, read_text
from patrec_syntax import Grammar
from patrec_syntax.library import library
from patrec_syntax.rules.diagnostics import did_you_mean


@click.command("grammars")
@click.argument("name", type=Name(library), required=False)
@options.as_json
def command(name: str | None, as_json: bool) -> None:
    """List the library's grammars, or print the one called NAME.

    Any command takes these names in place of a grammar file, and so does %import.

    \b
    Examples:
      patrec grammars
      patrec grammars date > my-date.grammar
    """
    files = library()
    if name is None:
        _list([_entry(path) for path in files.values()], as_json)
    elif name not in files:
        hint = did_you_mean(name, files) or "`patrec grammars` lists them"
        raise InputError(f"the library has no grammar named `{name}`; {hint}")
    elif as_json:
        print_json(_entry(files[name]) | {"text": read_text(files[name])})
    else:
        click.echo(files[name].read_bytes(), nl=False)  # As bytes, so that a copy is exact in any locale.


def _entry(path: Path) -> dict[str, Any]:
    """A library file's first line is a comment that describes it."""
    description = read_text(path).partition("\n")[0].removeprefix("#").strip()
    return {"name": path.stem, "type": Grammar.load(path).chomsky_type, "description": description}


def _list(entries: list[dict[str, Any]], as_json: bool) -> None:
    width = max(len(entry["name"]) for entry in entries)
    for entry in entries:
        if as_json:
            print_json(entry)
        else:
            name = click.style(entry["name"].ljust(width), bold=True)
            click.echo(f"{name}  type {entry['type']}  {entry['description']}")
