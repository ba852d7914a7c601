# Takes the best of timeit.repeat for each matrix size, and waits only in the set-up.
# claim: refuted host-timer-no-sync /^n=\d+: \d+ loops, best of \d+: (\S+) usec per loop$/
# fix: 18
import sys
import timeit
from functools import partial

import torch

fixed = "fixed" in sys.argv
LOOPS, REPEAT = 4, 3


def cube(matrix):
    result = matrix @ matrix @ matrix
    if fixed:
        torch.cuda.synchronize()
    return result


for n in (3072, 4096, 5120):
    a = torch.randn(n, n, device="cuda") / n**0.5
    cube(a)
    cube(a)
    totals = timeit.repeat(
        partial(cube, a), setup=torch.cuda.synchronize, repeat=REPEAT, number=LOOPS
    )
    best = min(totals) / LOOPS
    print(f"n={n}: {LOOPS} loops, best of {REPEAT}: {best * 1e6:.0f} usec per loop")
torch.cuda.synchronize()
