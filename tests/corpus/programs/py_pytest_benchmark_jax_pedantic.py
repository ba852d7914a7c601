# Times a jitted residual block with pytest-benchmark's pedantic mode, without blocking on it.
# claim: refuted host-timer-no-sync /^test_residual\s+([\d,.]+)\s/
# claim: refuted host-timer-no-sync /^test_residual\s+\S+\s+([\d,.]+)\s/
# claim: refuted host-timer-no-sync /^test_residual(?:\s+\S+){2}\s+([\d,.]+)\s/
# fix: 29
import os
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
fixed = "fixed" in sys.argv
WIDTH = 4096


@jax.jit
def residual(x, w):
    hidden = jax.nn.relu(jnp.dot(x, w, precision="highest"))
    return x + jnp.dot(hidden, w, precision="highest")


def forward(x, w):
    y = residual(x, w)
    if fixed:
        y.block_until_ready()
    return y


def test_residual(benchmark):
    values = np.random.default_rng(0).random((WIDTH, WIDTH), dtype=np.float32)
    x, w = jax.device_put(values), jax.device_put(values / WIDTH)
    for _ in range(2):
        jax.block_until_ready([forward(x, w) for _ in range(3)])
    y = benchmark.pedantic(forward, args=(x, w), rounds=5, iterations=3)
    assert y.block_until_ready().shape == x.shape


if __name__ == "__main__":
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    sys.dont_write_bytecode = True
    options = ["-q", "-p", "no:cacheprovider", "-p", "pytest_benchmark.plugin"]
    limits = ["--benchmark-max-time=0.01", "--benchmark-columns=min,median,mean,stddev,rounds"]
    sys.exit(pytest.main([__file__, *options, *limits]))
