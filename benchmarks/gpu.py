"""The NER tagger on the GPU against one CPU core: `python benchmarks/gpu.py [MODEL_FOLDER]`.

It needs no Beam and no model hub. Without a folder it builds BERT-base with random weights, which
takes as long as the trained one.
"""

import random
import sys
import tempfile
import time

import torch
import transformers
from scanveil.transforms.detect.ner.models import locate
from scanveil.transforms.detect.ner.tagger import Tagger
from tokenizers import Tokenizer, models, pre_tokenizers

WORDS = [f"w{n}" for n in range(5000)]


def random_bert(folder: str) -> str:
    words = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, WORDS[0]))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(tokenizer_object=words).save_pretrained(folder)
    config = transformers.BertConfig(id2label={0: "O", 1: "B-PER", 2: "I-PER"})
    transformers.BertForTokenClassification(config).save_pretrained(folder)
    return folder


def main() -> None:
    rng = random.Random(0)
    texts = [" ".join(rng.choices(WORDS, k=rng.randint(5, 60))) for _ in range(20_000)]
    with tempfile.TemporaryDirectory() as scratch:
        model = locate(sys.argv[1] if sys.argv[1:] else random_bert(scratch))
        for device, count in [("cpu", 200), ("cuda", len(texts))][: 1 + torch.cuda.is_available()]:
            tagger = Tagger(model, device)
            tagger.tag(texts[:20])
            started = time.monotonic()
            tagger.tag(texts[:count])
            rate = count / (time.monotonic() - started)
            print(f"{device}, {tagger.precision}: {rate:.0f} segments/s")


if __name__ == "__main__":
    main()
