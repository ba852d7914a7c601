"""An ordinary, correct program that generates text with a small random transformers model."""

import sys
import time

import torch
from transformers import GPT2Config, GPT2LMHeadModel

torch.manual_seed(0)
model = GPT2LMHeadModel(GPT2Config(n_layer=2, n_head=4, n_embd=128)).cuda().eval()
prompt = torch.randint(1000, (2, 8), device="cuda")

model.generate(prompt, max_new_tokens=32, do_sample=True, pad_token_id=0).tolist()  # To warm up.
start = time.time()
tokens = model.generate(prompt, max_new_tokens=32, do_sample=True, pad_token_id=0).tolist()
print(f"generated in {time.time() - start:.3f} s", file=sys.stderr)
print(tokens)
