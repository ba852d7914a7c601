"""Greedy decoding with a small Llama: thousands of short kernels, launched from deep in Python."""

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
print("token-ms", 1e3 * sum(seconds_for_a_reply() for _ in range(REPLIES)) / REPLIES / TOKENS)
