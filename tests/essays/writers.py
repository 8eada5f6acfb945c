"""Simulated writers of Portuguese, a language with no shipped model. Later essays use more advanced words."""

import json
from datetime import date

import numpy as np

from lexigauge.ml.essay_order.corpus import Essay

PLAIN = ["eu", "gosto", "casa", "muito", "bom", "tenho", "um", "gato", "dia", "amigo"]
ADVANCED = ["embora", "tivesse", "contudo", "perceberam", "gostaria", "houvesse", "entretanto", "estivemos"]


def write(skill, random, words=30):
    return " ".join(random.choice(ADVANCED if random.random() < skill else PLAIN) for _ in range(words)) + "."


def dated_essays(learners, seed=0, backwards=False):
    random = np.random.default_rng(seed)
    return [
        Essay(write(0.9 - 0.4 * term if backwards else 0.1 + 0.4 * term, random), f"w{seed}-{number}", written, "home")
        for number in range(learners)
        for term, written in enumerate([date(2024, 1, 10), date(2024, 5, 10), date(2024, 9, 10)])
    ]


def early_and_late(seed=99):
    random = np.random.default_rng(seed)
    return [write(0.05, random), write(0.95, random)]


def upload(api, essays, language="pt", expect=None):
    fields = ("text", "learner", "written", "prompt", "level")
    lines = [json.dumps({name: getattr(essay, name) for name in fields}, default=str) for essay in essays]
    return api.upload(f"/v1/essays/import?language={language}", "\n".join(lines), "application/x-ndjson", expect)
