"""What the networks that torch trains have in common, short of torch itself."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil

from sklearn.utils import check_random_state

from patrec_base import PatrecError
from patrec_stat.arrays import Floats, Ints
from patrec_stat.fitting.detector import Detector
from patrec_stat.fitting.options import Configurable, Count, Flag, Fraction, NonNegative, Positive, Seed
from patrec_stat.scoring.stage import Stage

_USUAL_EPOCHS = 12
_FEWEST_STEPS = 200


@dataclass(frozen=True)
class Schedule:
    """How long and how fast to descend. `batches` is their number in each epoch."""

    epochs: int
    batches: int
    learning_rate: float
    weight_decay: float
    verbose: bool


class TorchTrained(Configurable):
    """Options for AdamW on a one-cycle schedule, whose peak is `learning_rate`.

    `epochs=None` is 12, or as many as make 200 steps if the data are few. `verbose` reports each epoch on
    standard error.
    """

    epochs: Count | None = None
    batch_size: Count = 128
    learning_rate: Positive = 3e-3
    weight_decay: NonNegative = 0.05
    verbose: Flag = False
    random_state: Seed = 0

    def _schedule(self, samples: int) -> Schedule:
        # Batch normalisation needs two rows in every batch.
        batches = max(1, min(ceil(samples / self.batch_size), samples // 2))
        epochs = self.epochs or max(_USUAL_EPOCHS, ceil(_FEWEST_STEPS / batches))
        return Schedule(epochs, batches, self.learning_rate, self.weight_decay, self.verbose)

    @contextmanager
    def _seeded_torch(self) -> Iterator[None]:
        """Seed torch for a while, and leave its generator as it was. Raises PatrecError without torch."""
        try:
            import torch
        except ImportError as error:
            raise PatrecError(
                f"training a {type(self).__name__} needs torch: pip install 'patrec[deep]'"
            ) from error
        with torch.random.fork_rng(devices=[]), torch.enable_grad():
            torch.manual_seed(check_random_state(self.random_state).randint(2**31))
            yield


class DeepDetector(TorchTrained, Detector):
    """A detector that torch trains. `label_smoothing` is the share of each target spread over all classes."""

    label_smoothing: Fraction = 0.0

    @abstractmethod
    def _train(self, X: Floats, y: Ints) -> list[Stage]:
        """As `_fit`, with torch present and seeded."""

    def _fit(self, X: Floats, y: Ints) -> list[Stage]:
        with self._seeded_torch():
            return self._train(X, y)
