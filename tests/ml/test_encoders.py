import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import huggingface_hub
import pytest
import safetensors.torch
import sentencepiece
import torch
import transformers

from lexigauge.kit.errors import InvalidInputError
from lexigauge.ml.encoders import layer_stack, load_model, load_tokenizer
from lexigauge.ml.kept_encoders import keep_encoder, kept_encoder
from tests.support.tiny_models import save_tiny_encoder


@pytest.fixture
def folder(tmp_path):
    return Path(save_tiny_encoder(tmp_path / "encoder", ["a cat sat"], num_hidden_layers=1))


def test_a_folder_without_its_tokenizer_is_refused(folder):
    for file in folder.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(InvalidInputError, match="no vocabulary"):
        load_tokenizer(str(folder))


def test_a_sentencepiece_vocabulary_does_not_find_special_tokens_in_text(tmp_path):
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    pieces = [(piece, 0.0) for piece in special] + [(piece, -5.0) for piece in ["▁a", *"▁<>/adkmnpsu"]]
    plain = transformers.XLMRobertaTokenizer(vocab=pieces)
    plain.save_pretrained(tmp_path / "first")
    load_tokenizer(str(tmp_path / "first")).save_pretrained(tmp_path / "copy")
    for name in ("first", "copy"):
        tokenizer = load_tokenizer(str(tmp_path / name))
        found = tokenizer.tokenize("a<pad> </s><s> <mask><unk>")
        assert "".join(found) == "▁a<pad>▁</s><s>▁<mask><unk>"
        assert set(found).isdisjoint(special)
        assert tokenizer("a < a pad>", "a") == plain("a < a pad>", "a")


def test_weights_that_were_cut_short_are_refused(folder):
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:5000])
    with pytest.raises(InvalidInputError, match="cannot be loaded"):
        load_model(str(folder))


def test_weights_that_are_not_the_encoders_are_refused(folder):
    weights = folder / "model.safetensors"
    renamed = {f"wrapper.{name}": value.clone() for name, value in safetensors.torch.load_file(weights).items()}
    safetensors.torch.save_file(renamed, weights, {"format": "pt"})
    with pytest.raises(InvalidInputError, match="no weights for"):
        load_model(str(folder))


@pytest.fixture
def while_building(monkeypatch):
    """Hooks that run at the point of a load where transformers has changed the process's state."""
    hooks, build = [], transformers.BertModel.post_init
    monkeypatch.setattr(transformers.BertModel, "post_init", lambda model: [*(hook() for hook in hooks), build(model)])
    return hooks


def test_a_load_never_lowers_the_precision_of_other_threads(folder, while_building):
    seen = []
    while_building.append(lambda: seen.append(torch.ones(1).dtype))
    assert load_model(str(folder), dtype=torch.bfloat16).dtype == torch.bfloat16
    assert seen == [torch.float32]


def test_loads_at_once_leave_transformers_as_it_was(folder, while_building):
    tie_weights, first_is_building = transformers.PreTrainedModel.tie_weights, threading.Event()
    pauses = iter([0.3, 0.6])  # The second load would start within the first and end after it.
    while_building.extend([first_is_building.set, lambda: time.sleep(next(pauses))])
    with ThreadPoolExecutor() as pool:
        first = pool.submit(load_model, str(folder))
        assert first_is_building.wait(60)
        load_model(str(folder))
        first.result()
    assert transformers.PreTrainedModel.tie_weights is tie_weights


def test_a_slow_download_does_not_hold_up_another_load(folder, monkeypatch):
    downloading, other_is_loaded = threading.Event(), threading.Event()

    def download(*_, **__):
        downloading.set()
        other_is_loaded.wait(30)
        raise OSError("the connection was lost")

    monkeypatch.setattr(transformers.utils.hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(load_model, "example/large")
        assert downloading.wait(60)
        try:
            assert pool.submit(load_model, str(folder)).result(20).config.model_type == "bert"
        finally:
            other_is_loaded.set()
        with pytest.raises(InvalidInputError, match="example/large"):
            slow.result()


@pytest.mark.pretrained
def test_a_hub_encoder_is_kept_as_its_commit(tmp_path):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    load_model(name)
    keep_encoder(name, tmp_path)
    pinned = kept_encoder(name, tmp_path)
    assert re.fullmatch(f"{name}@[0-9a-f]{{40}}", pinned)
    assert load_tokenizer(pinned)("a cat") == load_tokenizer(name)("a cat")
    assert load_model(pinned).config.num_hidden_layers == 6


@pytest.mark.parametrize("kind", ["bert", "roberta", "electra"])
def test_cutting_the_layer_stack_gives_the_states_at_that_depth(kind, tmp_path):
    model = load_model(save_tiny_encoder(tmp_path, ["a cat sat"], kind)).eval()
    ids = torch.tensor([[2, 5, 6, 3]])
    expected = model(ids, output_hidden_states=True).hidden_states[2]
    del layer_stack(model)[2:]
    assert torch.equal(model(ids).last_hidden_state, expected)


def test_a_model_that_has_only_a_sentencepiece_vocabulary_can_be_named(tmp_path):
    sentences = ["the otter hunts at night", "the river runs clear again"]
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sentences), model_prefix=tmp_path / "sentencepiece.bpe", model_type="char", minloglevel=2
    )
    transformers.XLMRobertaConfig().save_pretrained(tmp_path)
    tokenizer = load_tokenizer(str(tmp_path))
    assert tokenizer.decode(tokenizer.encode(sentences[0]), skip_special_tokens=True) == sentences[0]
