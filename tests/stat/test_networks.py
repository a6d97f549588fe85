import sys

import numpy as np
import pytest
from sklearn.datasets import load_digits

from patrec_base import InputError, PatrecError
from patrec_stat import make_detector
from patrec_stat.features import AutoencoderCodes
from patrec_stat.networks.wake_sleep import BeliefNet, Layer
from patrec_stat.scoring.stage import run

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(scope="module")
def digits():
    X, y = load_digits(return_X_y=True)
    return X[:500] / 16, y[:500]


@pytest.mark.parametrize("activation", ["linear", "logistic", "tanh", "relu"])
def test_only_bent_units_solve_exclusive_or(activation):
    X, y = [[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1]
    network = make_detector("mlp", activation=activation, hidden=16, learning_rate=0.05).fit(X, y)
    assert (network.score(X, y) == 1) == (activation != "linear")


@pytest.mark.parametrize(
    ("shape", "channels"), [((2, 9, 12), (4, 6, 6)), ((1, 1, 7), (3,)), ((3, 4, 4), (2, 5))]
)
def test_the_folded_network_computes_what_torch_does(shape, channels, random):
    import torch

    from patrec_stat.networks.torch.convnet import ConvNet
    from patrec_stat.networks.torch.training import as_tensor

    X = random.integers(0, 256, (100, np.prod(shape) + 3), dtype=np.uint8)
    torch.manual_seed(0)
    network = ConvNet(X, shape, channels, dense=7, dropout=0.0, classes=3)
    with torch.no_grad():
        for parameter in network.parameters():
            parameter += 0.3 * torch.randn_like(parameter) * parameter.requires_grad
        for _ in range(20):
            network(as_tensor(X))
        expected = network.eval()(as_tensor(X)).numpy()
    np.testing.assert_allclose(run(network.stages(), X), expected, atol=1e-4)


def test_the_cnn_learns_from_the_image_and_the_extra_columns(random, stored):
    upright, flagged = random.integers(0, 2, (2, 300))
    images = np.zeros((300, 8, 8), np.uint8)
    for image, turned, place in zip(images, upright, random.integers(0, 8, 300), strict=True):
        (image.T if turned else image)[place] = 255
    X, y = np.column_stack([images.reshape(300, -1), 100 + flagged]).astype(np.uint8), 2 * upright + flagged
    detector = make_detector("cnn", image_shape=[1, 8, 8], channels=8, epochs=60).fit(X[:200], y[:200])
    assert (stored(detector).predict(X[200:]) == y[200:]).all()
    with pytest.raises(InputError, match="image_shape"):
        detector.set_params(image_shape=(2, 8, 8)).fit(X, y)


def test_training_leaves_the_generator_of_torch_alone(blobs):
    import torch

    before = torch.get_rng_state()
    make_detector("cnn", epochs=1).fit(*blobs)
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize("name", ["cnn", "autoencoder"])
def test_without_torch_the_message_names_the_extra(name, blobs, monkeypatch):
    detector = make_detector(name)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(PatrecError, match=r"patrec\[deep\]"):
        detector.fit(*blobs)


def test_each_kind_of_autoencoder_has_the_codes_that_it_is_named_for(digits, random):
    X, _ = digits
    plain, sparse, denoising = (
        AutoencoderCodes(hidden=32, variant=variant, noise=0.4).fit(X)
        for variant in ("plain", "sparse", "denoising")
    )
    assert plain.reconstruction_errors_[0] < X.var(axis=0).mean() / 3
    assert sparse.transform(X).mean() < 0.15 < plain.transform(X).mean()
    damaged = X * (random.random(X.shape) > 0.4)

    def upset(codes):
        return (
            np.square(codes.transform(X) - codes.transform(damaged)).mean()
            / codes.transform(X).var(axis=0).mean()
        )

    assert upset(denoising) < 0.8 * upset(plain)


def test_fine_tuning_starts_from_the_belief_net(digits):
    X, y = digits
    detector = make_detector("dbn", hidden=(20, 10), epochs=1, learning_rate=1e-12).fit(X, y)
    first, second = detector.belief_net_.up
    extents = np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 1)
    expected = second.probabilities(first.probabilities(X / extents))
    np.testing.assert_allclose(run(detector.scorer_.stages[:2], X), expected, atol=1e-4)


def test_wake_sleep_teaches_the_net_to_dream_its_data():
    random = np.random.RandomState(0)
    patterns = np.kron(np.eye(2), np.ones(4))

    def layers(*shapes):
        return [Layer(0.1 * random.randn(*shape), np.zeros(shape[1])) for shape in shapes]

    def dreams_like_the_data():
        top = random.randint(0, 2, (300, 4)).astype(float)
        for _ in range(30):
            top = net.up[1].sample(net.down[1].sample(top, random), random)
        dreams = net.down[0].sample(net.down[1].sample(top, random), random)
        return (np.abs(dreams[:, None] - patterns).sum(axis=2).min(axis=1) <= 1).mean()

    net = BeliefNet(layers((8, 6), (6, 4)), layers((6, 8), (4, 6)))
    assert dreams_like_the_data() < 0.2
    for _ in range(2000):
        net.wake_sleep(patterns.repeat(8, axis=0), 0.2, random)
    assert dreams_like_the_data() > 0.8
