# Sweeps the prefill of a small Llama over prompt lengths without waiting, into a CSV file.
# claim: refuted host-timer-no-sync /^\d+,\d+,([\d.]+),[\d.]+$/
# claim: refuted host-timer-no-sync /^\d+,\d+,[\d.]+,([\d.]+)$/
# fix: 48
import csv
import sys
import time

import torch
from transformers import LlamaConfig, LlamaForCausalLM

fixed = "fixed" in sys.argv
BATCH, RUNS = 8, 2

config = LlamaConfig(
    vocab_size=4096,
    hidden_size=2048,
    intermediate_size=6144,
    num_hidden_layers=2,
    num_attention_heads=16,
    num_key_value_heads=16,
    max_position_embeddings=2048,
)
torch.manual_seed(0)
with torch.device("cuda"):
    model = LlamaForCausalLM(config).eval()


@torch.inference_mode()
def prefill(input_ids):
    logits = model(input_ids=input_ids, use_cache=False, logits_to_keep=1).logits
    return logits[:, -1].argmax(dim=-1)


rows = []
for length in (768, 1024, 1280):
    prompts = torch.randint(config.vocab_size, (BATCH, length), device="cuda")
    for _ in range(2):
        prefill(prompts).tolist()

    total = 0.0
    answers = []
    for _ in range(RUNS):
        start = time.perf_counter()
        next_tokens = prefill(prompts)
        if fixed:
            torch.cuda.synchronize()
        total += time.perf_counter() - start
        answers.append(next_tokens.tolist())
    latency = total / RUNS
    rows.append([BATCH, length, f"{latency * 1e3:.2f}", f"{BATCH * length / latency:.1f}"])

with open("llama_prefill.csv", "w", newline="") as file:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["batch", "prompt_length", "latency_ms", "tokens_per_second"])
    writer.writerows(rows)
