"""Records logits from `transformers` on PyTorch, for the test in `reference.rs`.

Usage: python record_reference.py distilbert/distilbert-base-uncased > reference.jsonl
"""

import json
import sys

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

TOP_TOKEN_COUNT = 10
# Each case is a text and its target word.
CASES = [
    ("The bank raised its interest rates again.", "bank"),
    ("They moored the canoe on the muddy bank of the river, and slept.", "bank"),
    ("A crane lifted the girder onto Zoë's unfinished café in 1998!", "girder"),
    ("Er saß auf der Bank; 川の近く, около реки.", "Bank"),
    ("spring", "spring"),
]


def select_top_logits(logits: torch.Tensor) -> list[tuple[int, float]]:
    """Returns the best token ids with their logits."""
    top = logits.topk(TOP_TOKEN_COUNT)
    values = [round(value, 3) for value in top.values.tolist()]
    return list(zip(top.indices.tolist(), values, strict=True))


def compute_masked_logits(
    model: torch.nn.Module, token_ids: list[int], target: range, mask_id: int, first_position: int
) -> torch.Tensor:
    """Appends a mask token that has the target's position and does not attend to the target."""
    length = len(token_ids)
    attention_bias = torch.zeros(1, 1, length + 1, length + 1)
    attention_bias[0, 0, :length, length] = -torch.inf
    attention_bias[0, 0, length, target.start : target.stop] = -torch.inf
    output = model(
        input_ids=torch.tensor([[*token_ids, mask_id]]),
        position_ids=torch.tensor([[*range(length), target.start]]) + first_position,
        attention_mask=attention_bias,
    )
    logits: torch.Tensor = output.logits[0, length]
    return logits


def record_reference(model_name: str) -> None:
    """Prints a JSON line for each case. The logits exclude the decoder's bias."""
    torch.set_grad_enabled(False)
    tokenizer = AutoTokenizer.from_pretrained(model_name)
    model = AutoModelForMaskedLM.from_pretrained(model_name).eval()
    bias = model.get_output_embeddings().bias
    first_position = model.config.pad_token_id + 1 if "roberta" in model.config.model_type else 0
    for text, word in CASES:
        encoding = tokenizer(text)
        token_ids = encoding["input_ids"]
        start = text.index(word)
        last_token = encoding.char_to_token(start + len(word) - 1)
        target = range(encoding.char_to_token(start), last_token + 1)
        unmasked = model(torch.tensor([token_ids])).logits[0, target.start]
        mask_id = tokenizer.mask_token_id
        masked = compute_masked_logits(model, token_ids, target, mask_id, first_position)
        case = {
            "model": model_name,
            "text": text,
            "token_ids": token_ids,
            "target": [target.start, target.stop],
            "unmasked": select_top_logits(unmasked - bias),
            "masked": select_top_logits(masked - bias),
        }
        print(json.dumps(case, ensure_ascii=False))


if __name__ == "__main__":
    record_reference(sys.argv[1])
