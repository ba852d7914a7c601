# Fits a linear map by gradient descent in JAX, and times the first call apart from the epochs.
# claim: confirmed /^compile \+ first step: (\S+) s$/
# claim: confirmed /^Epoch \d+ in (\S+) sec/
import os
import time

import jax
import jax.numpy as jnp

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"


def loss_of(w, x, y):
    return jnp.mean(jnp.sum((x @ w - y) ** 2, axis=1))


@jax.jit
def update(w, x, y):
    loss, gradient = jax.value_and_grad(loss_of)(w, x, y)
    return w - 0.05 * gradient, loss


x = jax.random.normal(jax.random.key(0), (16384, 2048))
y = jnp.tanh(x)
w = jnp.zeros((2048, 2048), dtype=jnp.float32)
jax.block_until_ready((x, y, w))

start = time.time()
w, loss = jax.block_until_ready(update(w, x, y))
print(f"compile + first step: {time.time() - start:.2f} s")

for _ in range(3):
    w, loss = update(w, x, y)
jax.block_until_ready((w, loss))

for epoch in range(4):
    start = time.time()
    for _ in range(20):
        w, loss = update(w, x, y)
    jax.block_until_ready((w, loss))
    epoch_time = time.time() - start
    print(f"Epoch {epoch} in {epoch_time:0.4f} sec, training loss {float(loss):.3f}")
