"""`patrec demo`: read the shipped images, and work out each sum from its tree."""

from fractions import Fraction
from operator import add, mul, sub, truediv
from pathlib import Path
from textwrap import indent
from typing import Any

import click
from lark import Token, Transformer

from patrec.cli.common.output import styled
from patrec.cli.recognize import objection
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
def command() -> None:
    """Read a few photos of handwritten arithmetic, and show what the grammar adds.

    \b
    Example:
      patrec demo
    """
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
