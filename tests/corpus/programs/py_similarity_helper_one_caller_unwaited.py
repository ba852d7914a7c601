# Times three similarity searches with one helper, which relies on each to wait; one does not.
# claim: refuted host-timer-no-sync /^all_scores took (\S+)ms$/
# claim: confirmed /^\w+ took (\S+)ms$/
import sys
import time

import torch

fixed = "fixed" in sys.argv
queries = torch.randn(4096, 2048, device="cuda")
corpus = torch.randn(16384, 2048, device="cuda")


def best_score():
    return (queries @ corpus.T).max().item()


def all_scores():
    scores = queries @ corpus.T
    if fixed:
        torch.cuda.synchronize()
    return scores


def nearest_ids():
    return (queries @ corpus.T).argmax(dim=1).cpu()


def measure(search, repeats=6):
    search()
    search()
    torch.cuda.synchronize()
    begin = time.perf_counter()
    for _ in range(repeats):
        search()
    return (time.perf_counter() - begin) * 1e3 / repeats


print(f"{len(queries)} queries against {len(corpus)} vectors")
print(f"best_score took {measure(best_score):.3f}ms")
print(f"all_scores took {measure(all_scores):.3f}ms")
print(f"nearest_ids took {measure(nearest_ids):.3f}ms")
