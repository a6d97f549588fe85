"""Ctrl-C stops a fit, and never leaves a half-trained model."""

import signal
import threading

import pytest
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from patrec_stat import make_detector


@pytest.mark.parametrize("anneal", [False, True])
def test_a_network_does_not_swallow_it(anneal, blobs, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(MLPClassifier, "_backprop", interrupt)
    with pytest.raises(KeyboardInterrupt):
        make_detector("mlp", anneal=anneal).fit(*blobs)


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="it needs POSIX signals")
def test_a_long_call_into_c_is_not_waited_for(blobs, monkeypatch):
    released, threads = threading.Event(), []

    def endless(*_):
        threads.append(threading.current_thread())
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        released.wait(10)

    monkeypatch.setattr(SVC, "fit", endless)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            make_detector("svm").fit(*blobs)
        assert threads[0] is not threading.main_thread()
        assert threads[0].is_alive()
    finally:
        released.set()
        signal.signal(signal.SIGINT, before)
