"""Korean fixtures: the shipped passages, and a tiny NLI model that knows their words."""

from lexigauge.ml.passages.corpus import shipped_passages
from tests.support.tiny_models import save_tiny_encoder

PASSAGE = (
    "수달은 주로 밤에 움직인다. 하천의 물이 맑아지자 수달이 도심으로 돌아왔다. "
    "시는 2.5km 길이의 ㉠(생태 통로)를 만들 계획이다. 산책로의 밝은 조명은 야생 동물에게 위험하다."
)
STATEMENTS = ["수달은 주로 낮에 움직인다.", "하천이 맑아져서 수달이 돌아왔다.", "산책로의 조명은 동물에게 안전하다."]


def korean_texts():
    return [PASSAGE, *STATEMENTS, *(text for each in shipped_passages() for text in (each.text, *each.statements))]


def save_tiny_nli(folder, model_type="bert", labels=("contradiction", "neutral", "entailment"), **config):
    import transformers

    settings = {"id2label": dict(enumerate(labels)), "initializer_range": 0.3, **config}
    return save_tiny_encoder(
        folder, korean_texts(), model_type, transformers.AutoModelForSequenceClassification, **settings
    )
