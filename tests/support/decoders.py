"""Seeded tiny language models."""

import torch
import transformers

SIZES = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 4}
SIZES |= {"num_key_value_heads": 2, "num_hidden_layers": 4, "pad_token_id": 0}


@torch.no_grad()
def tiny_decoder(folder, architecture, **options):
    torch.manual_seed(0)
    options = {"vocab_size": 256, "initializer_range": 0.12, **SIZES, **options}
    config = transformers.AutoConfig.for_model(architecture, **options)
    model = transformers.AutoModelForCausalLM.from_config(config).eval()
    # Biases start as zeros and norms as ones, which would hide a graph that left them out.
    for weight in model.parameters():
        if weight.ndim == 1:
            weight += 0.3 * torch.randn_like(weight)
    model.save_pretrained(folder, max_shard_size="200KB")
    return model
