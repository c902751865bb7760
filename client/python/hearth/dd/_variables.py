"""A manager's variables: their names, their numbers on the daemon, and their levels.

Variables are numbered as they are declared. dd lets levels have gaps while it declares them, so the
daemon is told only their order.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from hearth.dd._terms import VARIABLE, Edge, Term

_MOST_VARIABLES = 65_535


class Variables:
    def __init__(self) -> None:
        self.names: list[str] = []
        self.numbers: dict[str, int] = {}
        self.edges: list[Edge] = []
        self.levels: dict[str, int] = {}
        self._at_level: dict[int, str] = {}
        self._bottom = -1
        # Counts the changes of order. Declaring a variable is none, at any level.
        self.revision = 0
        # A variable has been declared above another, and the daemon has yet to move it there.
        self.misplaced = False

    def __len__(self) -> int:
        return len(self.names)

    def place(self, name: str, level: int | None) -> int:
        """The level that `declare` would give, or its error."""
        if name in self.levels:
            if level not in (None, self.levels[name]):
                raise ValueError(f"variable {name!r} is at level {self.levels[name]}, not {level}")
            return self.levels[name]
        if level is None:
            level = len(self)
        if level < 0:
            raise AssertionError(f"level {level} is negative")
        if level in self._at_level:
            raise ValueError(f"level {level} is taken by {self._at_level[level]!r}")
        if len(self) == _MOST_VARIABLES:
            raise ValueError(f"a manager has at most {_MOST_VARIABLES} variables")
        return level

    def declare(self, name: str, level: int | None) -> int:
        level = self.place(name, level)
        if name not in self.levels:
            number = len(self)
            edge = Term(VARIABLE, variables=(number,)), False
            self.misplaced |= level < self._bottom
            self._bottom = max(self._bottom, level)
            # There is no call from here on, and so nowhere for Ctrl-C to come in.
            self.edges += (edge,)
            self.names += (name,)
            self.numbers[name] = number
            self.levels[name] = level
            self._at_level[level] = name
        return level

    def number(self, name: str) -> int:
        try:
            return self.numbers[name]
        except KeyError:
            raise ValueError(f"variable {name!r} is not declared") from None

    def at_level(self, level: int) -> str:
        try:
            return self._at_level[level]
        except KeyError:
            raise ValueError(f"no variable is at level {level!r}") from None

    def number_of_either(self, key: str | int) -> int:
        """Takes a name or a level."""
        return self.number(key if isinstance(key, str) else self.at_level(key))

    def numbers_of(self, keys: Collection[str | int]) -> list[int]:
        """Takes names or levels. As in dd, a bad key after a good name is a KeyError."""
        if next(iter(keys), None) in self.numbers:
            return [self.numbers[key] for key in keys]  # type: ignore[index]
        return [self.number_of_either(key) for key in keys]

    def order(self) -> list[int]:
        return [self.numbers[self._at_level[level]] for level in sorted(self._at_level)]

    def adopt(self, order: Sequence[int]) -> None:
        """Gives the variables in `order`, from the top down, the levels that they share."""
        names = [self.names[number] for number in order]
        levels = [self.levels[name] for name in names]
        rising = sorted(levels)
        if levels != rising:
            self.revision += 1
            self._at_level.update(zip(rising, names, strict=True))
            self.levels.update(zip(names, rising, strict=True))
