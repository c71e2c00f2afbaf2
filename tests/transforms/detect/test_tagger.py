"""The NER tagger, on the real default model and on small ones of the paper's architectures."""

import itertools

import numpy as np
import pytest
import torch
import transformers
from scanveil.schemas import UsageError
from scanveil.schemas.errors import RunFailed
from scanveil.schemas.settings import DEFAULT_MODEL
from scanveil.transforms.detect.ner import device
from scanveil.transforms.detect.ner.device import choose_device
from scanveil.transforms.detect.ner.in_torch import TorchNetwork
from scanveil.transforms.detect.ner.models import locate
from scanveil.transforms.detect.ner.on_cpu import OnnxNetwork
from scanveil.transforms.detect.ner.tagger import Tagger, shared_tagger
from support import shapes, write
from tokenizers import Tokenizer, models, pre_tokenizers, processors

FILLER = "The service was restarted and the logs were read again, "
XLM_ROBERTA = ["DATE", "PER", "ORG", "LOC"]
SECURE_MODERN_BERT = {
    "URL": "URL", "ORG": "ORGANIZATION", "SERVICE": "SERVICE", "SECTOR": "SECTOR",
    "FILEPATH": "FILE_PATH", "DOMAIN": "HOSTNAME", "PLATFORM": "PLATFORM",
    "THREAT-ACTOR": "THREAT_ACTOR", "PRODUCT": "PRODUCT", "MALWARE": "MALWARE", "LOC": "LOCATION",
    "CVE": "CVE_ID", "TOOL": "TOOL", "IPV4": "IP_ADDRESS", "MITRE-TACTIC": "MITRE_TACTIC",
    "MD5": "HASH", "CAMPAIGN": "CAMPAIGN", "SHA1": "HASH", "SHA256": "HASH",
    "EMAIL": "EMAIL_ADDRESS", "IPV6": "IP_ADDRESS", "REGISTRY-KEYS": "REGISTRY_KEY",
}  # fmt: skip


@pytest.fixture(scope="module")
def tagger():
    return shared_tagger(locate(DEFAULT_MODEL), "auto")


def people(tagger, *texts):
    tagged = zip(texts, tagger.tag(texts), strict=True)
    return [[text[e.start : e.end] for e in found if e.type == "PERSON"] for text, found in tagged]


def test_long_text_is_read_to_its_end(tagger):
    texts = [FILLER * n + "and then Beatriz Okonkwo closed it." for n in (0, 15, 16, 20, 21, 90)]
    assert people(tagger, *texts) == [["Beatriz Okonkwo"]] * len(texts)


@pytest.fixture
def in_torch(monkeypatch):
    """As on a GPU, or for an architecture that is not converted."""
    monkeypatch.setattr("scanveil.transforms.detect.ner.tagger.can_convert", lambda _: False)


def test_the_batch_is_halved_when_memory_runs_out(in_torch, monkeypatch):
    sizes, tagger = [], Tagger(locate(DEFAULT_MODEL))
    forward = tagger.network._forward

    def cramped(batch, width):
        sizes.append(len(batch))
        if len(batch) > 2:
            raise torch.OutOfMemoryError
        return forward(batch, width)

    monkeypatch.setattr(tagger.network, "_forward", cramped)
    monkeypatch.setattr(tagger.network, "tokens_per_batch", 1024)
    assert people(tagger, *["Ask Beatriz Okonkwo."] * 8) == [["Beatriz Okonkwo"]] * 8
    assert sizes == [8, 4, 2, 2, 2, 2]


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_cuda_without_a_gpu_is_an_error(scanveil):
    result = scanveil("run", write({"a.txt": "x"}), "-o", "out", "--device", "cuda", status=2)
    assert "sees no GPU" in result.err


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_gpu_on_which_no_kernel_runs_is_not_used(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(device, "may_have_gpu", lambda: True)
    assert choose_device.__wrapped__("auto") == "cpu"
    assert "so the model runs on the CPU" in caplog.text
    with pytest.raises(UsageError, match="cannot compute on this GPU"):
        choose_device.__wrapped__("cuda")


@pytest.mark.parametrize("step", ["to", "forward"])
def test_too_little_memory_for_the_model_is_explained(in_torch, monkeypatch, step):
    def cramped(*_, **__):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(transformers.BertForTokenClassification, step, cramped)
    with pytest.raises(RunFailed, match="too little free memory"):
        Tagger(locate(DEFAULT_MODEL)).tag(["Ask Beatriz Okonkwo."])


def test_a_model_that_cannot_be_had_is_an_error():
    with pytest.raises(UsageError, match=r"could not be downloaded.*scanveil fetch"):
        locate("not a/valid/name")


def small_model(folder, architecture, labels, lessons):
    """A model that is taught to give each word of `lessons` its label."""
    words = ["<pad>", "<s>", "</s>", "<unk>", "saw", *lessons]
    vocabulary = Tokenizer(models.WordLevel(dict(zip(words, itertools.count())), "<unk>"))
    vocabulary.pre_tokenizer = pre_tokenizers.Whitespace()
    special = [("<s>", 1), ("</s>", 2)]
    vocabulary.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=special)
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=vocabulary, pad_token="<pad>", unk_token="<unk>"
    ).save_pretrained(folder)

    tags = ["O", *(f"{side}-{label}" for label in labels for side in "BI")]
    config = transformers.AutoConfig.for_model(
        architecture,
        vocab_size=len(words),
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        max_position_embeddings=34,
        pad_token_id=0,
        bos_token_id=1,
        eos_token_id=2,
        id2label=dict(enumerate(tags)),
    )
    torch.manual_seed(0)
    network = transformers.AutoModelForTokenClassification.from_config(config)
    answers = torch.tensor([tags.index(f"B-{lessons[w]}") if w in lessons else 0 for w in words])
    optimizer = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(120):
        ids = torch.randint(1, len(words), (8, 32))
        optimizer.zero_grad()
        network(input_ids=ids, labels=answers[ids]).loss.backward()
        optimizer.step()
    network.save_pretrained(folder)
    return str(folder)


def test_xlm_roberta_labels(tmp_path):
    lessons = {"Monday": "DATE", "Okonkwo": "PER", "Zorvia": "ORG", "Recife": "LOC"}
    model = locate(small_model(tmp_path, "xlm-roberta", XLM_ROBERTA, lessons))
    text = "Monday saw Okonkwo saw Zorvia " + "saw " * 100 + "Recife"
    found = [(text[e.start : e.end], e.type) for e in Tagger(model).tag([text])[0]]
    assert found == [("Okonkwo", "PERSON"), ("Zorvia", "ORGANIZATION"), ("Recife", "LOCATION")]


def test_secure_modern_bert_labels(tmp_path, scanveil):
    lessons = {f"zorv{chr(97 + n)}": label for n, label in enumerate(SECURE_MODERN_BERT)}
    folder = small_model(tmp_path / "model", "modernbert", SECURE_MODERN_BERT, lessons)
    (found,) = Tagger(locate(folder)).tag([" saw ".join(lessons)])
    assert [entity.type for entity in found] == list(SECURE_MODERN_BERT.values())

    text = "The zorvh group used the zorvj backdoor and the zorvi library"
    scanveil("run", write({"a.txt": text}), "-o", "out", "--model", folder)
    expected = "The <THREAT_ACTOR> group used the <MALWARE> backdoor and the zorvi library"
    assert shapes((tmp_path / "out/a.txt").read_text()) == expected


@pytest.mark.parametrize("architecture", ["bert", "modernbert"])
def test_scores_that_are_not_numbers_fail_the_run(tmp_path, scanveil, architecture):
    folder = small_model(tmp_path / "model", architecture, ["PER"], {"Okonkwo": "PER"})
    network = transformers.AutoModelForTokenClassification.from_pretrained(folder)
    network.classifier.bias.data.fill_(float("nan"))
    network.save_pretrained(folder)
    source = write({"a.txt": "Our office in Recife is closed."})
    result = scanveil("run", source, "-o", "out", "--model", folder, status=1)
    assert "are not numbers" in result.err
    assert not (tmp_path / "out/a.txt").exists()


def differences(model, windows):
    """Between the converted model's probabilities and PyTorch's."""
    ours, theirs = (
        dict(n.predict(windows)) for n in (OnnxNetwork(model), TorchNetwork(model, "cpu"))
    )
    return np.concatenate(
        [abs(ours[n] - theirs[n][: len(ids)]).max(1) for n, ids in enumerate(windows)]
    )


@pytest.mark.parametrize("architecture", ["bert", "distilbert", "roberta", "xlm-roberta"])
def test_each_converted_architecture_agrees_with_torch(tmp_path, architecture):
    model = locate(small_model(tmp_path, architecture, ["PER"], {"Okonkwo": "PER"}))
    network = transformers.AutoModelForTokenClassification.from_pretrained(tmp_path)
    # With these weights, a word's place and its neighbours count as much as the word.
    for weight in network.parameters():
        weight.data.normal_(0, 0.3)
    network.save_pretrained(tmp_path)
    assert (
        differences(locate.__wrapped__(str(model.folder)), [[1, 4, 5, 4, 3, 5, 2], [1, 5, 2]]).max()
        < 0.02
    )


def test_the_converted_default_model_agrees_with_torch(tagger, default_model):
    texts = [FILLER + "Beatriz Okonkwo of Zorvia Foods said in Recife.", "Ask Søren, not Zorvia."]
    theirs = transformers.AutoTokenizer.from_pretrained(default_model.folder)(texts)["input_ids"]
    assert [encoded.ids for encoded in tagger._tokenizer.encode_batch(texts)] == theirs
    assert differences(default_model, theirs).mean() < 0.02


def test_a_model_is_converted_once_or_else_in_memory(tmp_path, monkeypatch):
    model = locate(small_model(tmp_path / "model", "bert", ["PER"], {"Okonkwo": "PER"}))
    (tmp_path / "no folder").touch()
    for cache in ("no folder", "cache"):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / cache))
        assert people(Tagger(model), "saw Okonkwo") == [["Okonkwo"]]
    monkeypatch.setattr("scanveil.transforms.detect.ner.on_cpu.convert", None)
    assert people(Tagger(model), "saw Okonkwo") == [["Okonkwo"]]
