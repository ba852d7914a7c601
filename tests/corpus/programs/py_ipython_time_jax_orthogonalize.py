# Times a jitted Newton-Schulz step with IPython's %time, without blocking on its result.
# claim: refuted host-timer-no-sync /^Wall time: (\S+) \S+$/
# fix: 29
import os
import sys

import jax
import jax.numpy as jnp
import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
fixed = "fixed" in sys.argv
N, STEPS = 4096, 5


@jax.jit
def newton_schulz(q):
    square = jnp.dot(q, q, precision="highest")
    return 1.5 * q - 0.5 * jnp.dot(square, q, precision="highest")


def orthogonalize(q):
    for _ in range(STEPS):
        q = newton_schulz(q)
    if fixed:
        q.block_until_ready()
    return q


config = Config()
config.HistoryManager.enabled = False
shell = InteractiveShell.instance(config=config)

noise = np.random.default_rng(0).random((N, N), dtype=np.float32)
matrix = jax.device_put((noise + noise.T - 1) / N)
for _ in range(2):
    orthogonalize(matrix).block_until_ready()

shell.push({"orthogonalize": orthogonalize, "matrix": matrix})
shell.run_cell("%time q = orthogonalize(matrix)").raise_error()
result = shell.user_ns["q"].block_until_ready()
print(result.shape, result.dtype)
