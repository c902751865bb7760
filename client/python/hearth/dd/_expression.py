"""dd's formulas, read and written without recursion."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from hearth.dd._diagram import View

if TYPE_CHECKING:
    from hearth.dd._bdd import BDD
    from hearth.dd._function import Function

_TOKEN = re.compile(
    r"""
      (?P<blank> \s+ | \\\*[^\n]* | \(\*.*?\*\) )
    | (?P<name> [A-Za-z_][A-Za-z0-9_']* )
    | (?P<number> \d+ )
    | (?P<symbol> <=> | <-> | => | -> | && | \|\| | /\\ | \\[/AES] | [-~!&|\#^=(),:/@] )
    | (?P<stray> . )
    """,
    re.VERBOSE | re.DOTALL,
)
_CONSTANTS = {"TRUE": True, "True": True, "FALSE": False, "False": False}

# How tightly operators bind. All the binary ones group to the left.
_BRACKET, _BINDER, _NEGATION = 0, 1, 9
_BINARY = {
    symbol: strength
    for strength, symbols in enumerate(
        ("<=> <->", "=> ->", "-", "# ^", r"| || \/", "& && /\\", "="), start=_BINDER + 1
    )
    for symbol in symbols.split()
}


class _Token(NamedTuple):
    kind: str
    text: str
    position: int


class _Waiting(NamedTuple):
    """An operator that has yet to get its last operand, or a bracket that `closer` ends."""

    strength: int
    finish: Callable[[Function], Function] | None = None
    closer: str = ""
    # The operands so far, of an `ite`.
    choice: tuple[Function, ...] | None = None


class _Parser:
    def __init__(self, bdd: BDD, text: str) -> None:
        self._bdd = bdd
        self._text = text
        self._matches = (match for match in _TOKEN.finditer(text) if match.lastgroup != "blank")
        # The end of the text closes the outermost bracket.
        self._waiting = [_Waiting(_BRACKET)]

    def parse(self) -> Function:
        value = self._operand()
        while True:
            token = self._next()
            strength = _BINARY.get(token.text, _BINDER)
            while (top := self._waiting[-1]).finish and top.strength >= strength:
                value = top.finish(value)
                self._waiting.pop()
            if token.text in _BINARY:
                self._waiting.append(
                    _Waiting(strength, partial(self._bdd.apply, token.text, value))
                )
                value = self._operand()
                continue
            if token.text != top.closer:
                self._fail(token, f"an operator or {top.closer!r}" if top.closer else "an operator")
            self._waiting.pop()
            if not self._waiting:
                return value
            if top.choice is None:
                continue
            choice = (*top.choice, value)
            if len(choice) == 3:
                value = self._bdd.ite(*choice)
            else:
                closer = "," if len(choice) == 1 else ")"
                self._waiting.append(_Waiting(_BRACKET, closer=closer, choice=choice))
                value = self._operand()

    def _operand(self) -> Function:
        """Reads up to the next constant, variable or node, and stacks what opens before it."""
        bdd = self._bdd
        while True:
            token = self._next()
            if token.text in _CONSTANTS:
                return bdd.true if _CONSTANTS[token.text] else bdd.false
            if token.text == "@":
                return bdd._add_int(self._integer())
            if token.text == "ite":
                self._expect("(")
                opened = _Waiting(_BRACKET, closer=",", choice=())
            elif token.kind == "name":
                return bdd.var(token.text)
            elif token.text == "(":
                opened = _Waiting(_BRACKET, closer=")")
            elif token.text in ("~", "!"):
                opened = _Waiting(_NEGATION, partial(bdd.apply, "not"))
            elif token.text in (r"\A", r"\E"):
                quantify = bdd.forall if token.text == r"\A" else bdd.exist
                opened = _Waiting(_BINDER, partial(quantify, self._bound_names()))
            elif token.text == r"\S":
                opened = _Waiting(_BINDER, partial(bdd.let, self._renaming()))
            else:
                self._fail(token, "a formula")
            self._waiting.append(opened)

    def _bound_names(self) -> list[str]:
        names = [self._name()]
        while self._expect(",", ":") == ",":
            names.append(self._name())
        return names

    def _renaming(self) -> dict[str, str]:
        renaming = {}
        while True:
            new = self._name()
            self._expect("/")
            renaming[self._name()] = new
            if self._expect(",", ":") == ":":
                return renaming

    def _name(self) -> str:
        token = self._next()
        if token.kind != "name" or token.text == "ite" or token.text in _CONSTANTS:
            self._fail(token, "a variable")
        return token.text

    def _integer(self) -> int:
        token, sign = self._next(), 1
        if token.text == "-":
            token, sign = self._next(), -1
        if token.kind != "number":
            self._fail(token, "a node's number")
        return sign * int(token.text)

    def _expect(self, *symbols: str) -> str:
        token = self._next()
        if token.text not in symbols:
            self._fail(token, " or ".join(map(repr, symbols)))
        return token.text

    def _next(self) -> _Token:
        match = next(self._matches, None)
        if match is None:
            return _Token("end", "", len(self._text))
        return _Token(match.lastgroup or "", match[0], match.start())

    def _fail(self, token: _Token, expected: str) -> NoReturn:
        line = self._text.count("\n", 0, token.position) + 1
        column = token.position - self._text.rfind("\n", 0, token.position)
        found = repr(token.text) if token.text else "the end"
        raise RuntimeError(f"line {line}, column {column}: expected {expected}, but found {found}")


def parse(bdd: BDD, text: str) -> Function:
    return _Parser(bdd, text).parse()


def write(view: View, names: Sequence[str]) -> str:
    """Nested `ite`s. A shared node is written out each time that it is reached."""
    diagram, root = view
    pieces: list[str] = []
    # Where the text of each edge lies among the pieces.
    spans: dict[int, slice] = {}
    # An edge to write, some text, or an edge whose text began at a piece and is now whole.
    work: list[int | str | tuple[int, int]] = [root]
    while work:
        item = work.pop()
        if isinstance(item, str):
            pieces.append(item)
        elif isinstance(item, tuple):
            spans[item[0]] = slice(item[1], len(pieces))
        elif item < 2:
            pieces.append("TRUE" if item else "FALSE")
        elif item in spans:
            pieces.append("".join(pieces[spans[item]]))
            spans[item] = slice(len(pieces) - 1, len(pieces))
        elif diagram.is_negated(item):
            work += [")", item ^ 1, "(~ "]
        else:
            name = names[diagram.variable(item)]
            low, high = diagram.cofactors(item)
            if (low, high) == (0, 1):
                pieces.append(name)
            else:
                work += [(item, len(pieces)), ")", low, ", ", high, f"ite({name}, "]
    return "".join(pieces)
