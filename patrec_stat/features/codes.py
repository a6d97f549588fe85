"""The codes of a stacked autoencoder, as features."""

from typing import Any

from patrec_stat.arrays import Floats
from patrec_stat.features.base import Transform
from patrec_stat.fitting.options import Counts
from patrec_stat.fitting.scaling import network_stages
from patrec_stat.networks.autoencoder import Pretrained
from patrec_stat.scoring.stage import Stage


class AutoencoderCodes(Pretrained, Transform):
    """The last hidden layer of autoencoders that are trained without labels."""

    hidden: Counts = (128, 32)

    def _fit(self, X: Floats, y: Any) -> list[Stage]:
        with self._seeded_torch():
            scaling, stack = self._pretrain(X)
        return network_stages(scaling, stack.layers())
