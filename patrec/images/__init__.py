"""From an image to the candidate symbols of its one line of writing, with NumPy and Pillow alone.

    loading ─► page ─► line ─► segmenters ─► segments ─► features, geometry

`find_line` runs the first three steps, and `segment` the next two. All are built on `pixels`.
"""

from patrec.images.features import FEATURES
from patrec.images.line import Line, find_line
from patrec.images.loading import ImageLike, load_image
from patrec.images.segments import Segments, segment
from patrec.patterns import Unreadable

__all__ = ["FEATURES", "ImageLike", "Line", "Segments", "Unreadable", "find_line", "load_image", "segment"]
