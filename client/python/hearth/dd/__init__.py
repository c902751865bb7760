"""The interface of `dd.autoref`, on a Hearth daemon. docs/dd.md says what is batched."""

from collections.abc import Mapping

from hearth.dd._bdd import BDD
from hearth.dd._function import Function
from hearth.dd._images import image, preimage
from hearth.dd._transfer import copy_bdd, copy_vars

__all__ = ["BDD", "Function", "copy_bdd", "copy_vars", "image", "preimage", "reorder"]


def reorder(bdd: BDD, order: Mapping[str, int] | None = None) -> None:
    """Moves the variables to the given levels, or else sifts them."""
    bdd.reorder(order)
