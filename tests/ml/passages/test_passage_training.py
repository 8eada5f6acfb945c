import random
from collections import Counter

import pytest
import torch
import transformers

from lexigauge.ml.passages.corpus import LabelledPassage, shipped_passages
from lexigauge.ml.passages.examples import Source, augment, make_examples, usable_round_trips
from lexigauge.ml.passages.training import Recipe, Training
from lexigauge.ml.passages.translation import round_trip
from lexigauge.ml.training import Checkpoints
from tests.support.korean import STATEMENTS, korean_texts
from tests.support.tiny_models import save_tiny_encoder

CPU = torch.device("cpu")


@pytest.mark.parametrize("hard_negatives", [False, True])
def test_examples_are_balanced_in_each_passage_and_augmented_five_fold(hard_negatives):
    sources = [Source(LabelledPassage(each.text), hard_negatives=hard_negatives) for each in shipped_passages()[:4]]
    examples = make_examples(sources, random.Random(0))
    counts = Counter((example.passage_id, example.truth) for example in examples)
    assert all(counts[source.id, True] == counts[source.id, False] > 5 for source in sources)
    false = {example.pair[1] for example in examples if example.passage_id == sources[0].id and not example.truth}
    assert false & set(sources[0].false)
    assert false & {sentence for source in sources[1:] for sentence in source.true}
    assert not false & set(sources[0].true)
    assert len(list(augment(examples, {}, {examples[0].pair[1]: "다른 말이다."}, random.Random(0)))) > 5 * len(examples)


def test_a_round_trip_that_changes_a_negation_or_the_language_is_dropped():
    trips = {"비가 온다.": "비가 내린다.", "눈이 오지 않는다.": "눈이 온다.", "춥다.": "It is cold.", "덥다.": "덥다."}
    assert usable_round_trips(trips) == {"비가 온다.": "비가 내린다."}


def test_any_pair_of_seq2seq_models_translates(tmp_path):
    sizes = {"decoder_layers": 1, "decoder_attention_heads": 2, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16}
    name = save_tiny_encoder(
        tmp_path, korean_texts(), "bart", transformers.AutoModelForSeq2SeqLM, init_std=1.0, **sizes
    )
    trips = round_trip(STATEMENTS, name, name, CPU)
    assert set(trips) == set(STATEMENTS)
    assert all(trips.values())


def test_a_killed_run_resumes_after_its_finished_folds_with_the_same_result(tmp_path):
    recipe = Recipe(save_tiny_encoder(tmp_path / "encoder", korean_texts()), folds=2, epochs=1, trained_layers=1)
    passages, stages = shipped_passages()[-3:], []

    def run(name, folder, progress):
        (tmp_path / folder).mkdir(exist_ok=True)
        return Training(passages, {}, recipe, CPU, Checkpoints(tmp_path / folder)).run(tmp_path / name, progress)

    def killed_halfway(share, stage):
        if share > 0.5:
            raise KeyboardInterrupt

    unbroken = run("whole", "a", lambda share, stage: None)
    with pytest.raises(KeyboardInterrupt):
        run("killed", "b", killed_halfway)
    assert run("resumed", "b", lambda share, stage: stages.append(share)) == unbroken
    assert min(stages) > 0.4
