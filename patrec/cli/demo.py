"""`patrec demo`: read the shipped images, and work out each sum from its tree."""

from fractions import Fraction
from operator import add, mul, sub, truediv
from pathlib import Path
from textwrap import indent
from typing import Any

import click
from lark import Token, Transformer

from patrec.cli.common.output import announce, counted, styled
from patrec.cli.recognize_report import objection
from patrec_base import InputError, write_bytes
from patrec_syntax.trees.text import to_outline

_IMAGES = Path(__file__).parent.parent / "demo"
_OPERATIONS = {"+": add, "-": sub, "×": mul, "÷": truediv, "/": truediv}


class _Value(Transformer[Token, Any]):
    """A plain Lark transformer over the trees of the `arithmetic` grammar."""

    def line(self, children: list[Any]) -> str:
        sides = children[::2]
        verdict = (
            "" if len(sides) == 1 else ", which is right" if len(set(sides)) == 1 else ", which is wrong"
        )
        return " = ".join(f"{float(side):g}" for side in sides) + verdict

    def sum(self, children: list[Any]) -> Any:
        value = children[0]
        for operator, operand in zip(children[1::2], children[2::2], strict=True):
            value = _OPERATIONS[operator](value, operand)
        return value

    product = sum

    def factor(self, children: list[Any]) -> Any:
        return -children[1] if children[0] == "-" else children[len(children) // 2]

    def number(self, digits: list[Token]) -> Fraction:
        return Fraction("".join(digits).replace(",", "."))


@click.command("demo")
@click.option(
    "--copy",
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    help="Only copy the photos and their labels here, to try other commands on.",
)
def command(copy: Path | None) -> None:
    """Read a few photos of handwritten arithmetic, and show what the grammar adds.

    \b
    Examples:
      patrec demo
      patrec demo --copy photos
    """
    if copy:
        _copy(copy)
    else:
        _show()


def _copy(folder: Path) -> None:
    contents = {folder / file.name: file.read_bytes() for file in _IMAGES.glob("*.j*")}
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} exists and differs from the demo's; copy to another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in contents.items():
        write_bytes(path, content)
    announce(folder, f": {counted(len(contents) - 1, 'photo')} and labels.jsonl")


def _show() -> None:
    from patrec.datasets import read_examples
    from patrec.recognition.recognizer import Recognizer

    recognizer = Recognizer("arithmetic")
    click.echo(f"Reading the images in {_IMAGES} under the grammar `arithmetic`.")
    for example in read_examples(_IMAGES / "labels.jsonl"):
        result = recognizer(example.pattern)
        click.echo(f"\n{click.style(example.name, bold=True)}: {styled(result.verdict)}")
        click.echo(f"  detector alone  {result.detected}")
        if result and result.tree:
            click.echo(f"  with grammar    {result.text}  (confidence {result.confidence:.1%})")
            click.echo(f"  value           {_Value().transform(result.tree)}")
            click.echo(f"  tree            {indent(to_outline(result.tree), ' ' * 18).lstrip()}")
        else:
            click.echo(f"  best guess      {result.text}\n  why not         {objection(result)}")
    click.echo("\nTo try other commands on these photos: patrec demo --copy photos")
