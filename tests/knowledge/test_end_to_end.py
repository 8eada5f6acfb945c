import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from tests.support.processes import live_service


@pytest.mark.pretrained
@pytest.mark.timeout(900)
def test_import_train_predict_and_report_over_http_with_a_real_worker_and_encoder(datasets, tmp_path):
    folder = datasets / "vocabulary" / "lexcomspal2"
    items, answers = (pl.read_csv(folder / f"{name}.csv", infer_schema=False) for name in ("items", "responses"))
    sentences = items["sentence"].unique(maintain_order=True).to_list()
    seen, unseen = (items.filter(pl.col("sentence").is_in(part)) for part in (sentences[:160:4], sentences[1:160:16]))
    given = answers.join(seen, on="item", how="semi").drop("rating")
    truth = unseen.select("item").join(
        answers.pivot("learner", index="item", values="correct"), on="item", maintain_order="left"
    )
    learners, known = truth.columns[1:], truth.drop("item").cast(int).to_numpy().T

    with live_service(tmp_path) as api:
        api.post("/v1/banks", {"id": "es", "language": "es"})
        api.upload("/v1/banks/es/items/import", seen.write_csv())
        api.upload("/v1/banks/es/responses/import", given.write_csv())
        body = {"learners": learners, "targets": unseen.drop("item").cast({"start": int}).to_dicts()}
        prior = api.post("/v1/banks/es/predictions", body)
        api.train("knowledge", "es")
        model = api.post("/v1/banks/es/predictions", body)
        reports = [api.get(f"/v1/banks/es/learners/{learner}/report") for learner in learners]

    before, after = (roc_auc_score(known.ravel(), np.ravel(answer["probabilities"])) for answer in (prior, model))
    assert (prior["source"], model["source"]) == ("prior", "model")
    assert 0.8 < before < after
    abilities = [(report["embedding_ability"]["score"], report["ability"]["theta"]) for report in reports]
    assert np.corrcoef(np.transpose(abilities))[0, 1] > 0.95
