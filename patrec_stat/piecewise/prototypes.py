"""The minimum-distance classifier with several prototypes a class."""

from patrec_stat.arrays import Floats, Ints
from patrec_stat.piecewise.base import SubclassDetector, Subclasses, planes_stage
from patrec_stat.scoring.columns import largest_by_owner
from patrec_stat.scoring.stage import Stage


class NearestPrototype(SubclassDetector, name="piecewise-prototypes"):
    """The nearest subclass mean decides, with the features scaled to equal ranges.

    To use representatives of your own, fit on them with each in a subclass by itself.
    """

    def _pieces(self, X: Floats, y: Ints, subclasses: Subclasses) -> list[Stage]:
        return [planes_stage(subclasses.functions()), largest_by_owner(subclasses.owners)]
