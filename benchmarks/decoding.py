"""Greedy decoding with a small Llama: thousands of short kernels, launched from deep in Python."""

import statistics
import time

import torch
from transformers import LlamaConfig, LlamaForCausalLM

TOKENS = 48
REPLIES = 12
config = LlamaConfig(
    hidden_size=512, intermediate_size=1376, num_hidden_layers=12, num_attention_heads=8
)
with torch.device("cuda"):
    model = LlamaForCausalLM(config).half().eval()
prompt = torch.ones(1, 8, dtype=torch.long, device="cuda")


def seconds_for_a_reply() -> float:
    start = time.perf_counter()
    model.generate(prompt, min_new_tokens=TOKENS, max_new_tokens=TOKENS, do_sample=False)
    torch.cuda.synchronize()
    return time.perf_counter() - start


seconds_for_a_reply()
token_ms = [1e3 * seconds_for_a_reply() / TOKENS for _ in range(REPLIES)]
print("token-ms", statistics.mean(token_ms))
# By then every kernel has been timed often enough, and CUPTI is detached.
print("late-token-ms", statistics.mean(token_ms[REPLIES // 2 :]))
