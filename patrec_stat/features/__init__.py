"""Feature transforms. Each is a scikit-learn transformer, and a pipeline that holds it can be stored."""

from patrec_stat.features.codes import AutoencoderCodes
from patrec_stat.features.karhunen_loeve import KarhunenLoeve
from patrec_stat.features.scatter import ScatterSelection

__all__ = ["AutoencoderCodes", "KarhunenLoeve", "ScatterSelection"]
