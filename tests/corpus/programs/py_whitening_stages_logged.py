# Logs the stages of a whitening job with a with-block timer class that does not wait on exit.
# claim: refuted host-timer-no-sync /INFO whiten: covariance finished in (\S+) s$/
# claim: refuted host-timer-no-sync /INFO whiten: inverse root finished in (\S+) s$/
# fix: 29
import logging
import sys
import time

import torch

fixed = "fixed" in sys.argv
DIM = 4096

logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
log = logging.getLogger("whiten")


class Stage:
    def __init__(self, name):
        self.name = name

    def __enter__(self):
        self.began = time.monotonic()
        return self

    def __exit__(self, *exc):
        if fixed:
            torch.cuda.synchronize()
        elapsed = time.monotonic() - self.began
        log.info("%s finished in %.3f s", self.name, elapsed)


def covariance(x):
    centred = x - x.mean(dim=0)
    return centred.T @ centred / len(x)


def inverse_root(cov, identity, steps):
    y, z = cov / 2, identity
    for _ in range(steps):
        t = 1.5 * identity - 0.5 * (z @ y)
        y, z = y @ t, t @ z
    return z / 2**0.5


torch.manual_seed(0)
features = torch.randn(65536, DIM, device="cuda")
eye = torch.eye(DIM, device="cuda")
inverse_root(covariance(features), eye, steps=3).trace().item()
log.info("%d samples of %d features", *features.shape)

with Stage("covariance"):
    sigma = covariance(features)
log.info("mean variance %.4f", sigma.trace().item() / DIM)

with Stage("inverse root"):
    transform = inverse_root(sigma, eye, steps=8)
log.info("mean gain %.4f", transform.trace().item() / DIM)
