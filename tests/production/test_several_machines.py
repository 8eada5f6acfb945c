import itertools

import httpx
import pytest
from moto.server import ThreadedMotoServer

from tests.support import school
from tests.support.cluster import cluster
from tests.support.simulated_words import WordBank


@pytest.fixture
def s3():
    """A local S3 server with the bucket `models`, as the variables that lead to it."""
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    url = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    httpx.put(f"{url}/models").raise_for_status()
    credentials = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true"}
    yield credentials | {"AWS_ENDPOINT_URL": url, "AWS_DEFAULT_REGION": "us-east-1"}
    server.stop()


def test_two_apis_and_two_workers_are_one_service(postgres, s3, encoder, tmp_path):
    settings = {"database_url": postgres.new_database(), "model_files_url": "s3://models/school"}
    with cluster(tmp_path, apis=2, workers=2, variables=s3, **settings) as machines:
        first, second = machines.clients
        school.enrol(first)
        state = first.post("/v1/sessions", {"bank": "words", "learner": "traveller", "max_items": 8})
        for api in itertools.islice(itertools.cycle([second, first]), 8):
            assert api.get(f"/v1/sessions/{state['id']}")["item"] == state["item"]
            state = api.post(f"/v1/sessions/{state['id']}/answers", {"item": state["item"]["id"], "choice": 1})
        assert (state["state"], second.get(f"{school.BANK}/learners/traveller/report")["answers"]) == ("finished", 8)

        def predictions():
            """Each API takes the workers in turn, so this asks every pair."""
            answers = [WordBank(api, school.WORLD, None).ask(["s0"], [88]) for api in (first, first, second, second)]
            assert all(answer == answers[0] for answer in answers)
            return answers[0]

        untrained = predictions()
        first.train("knowledge", "words", encoder=encoder, epochs=2)
        trained = predictions()
        assert (untrained["source"], trained["source"]) == ("prior", "model")
        assert "safetensors" in httpx.get(f"{s3['AWS_ENDPOINT_URL']}/models").text
        assert not list(tmp_path.rglob("*.safetensors"))

        machines.workers[0].kill()
        assert predictions() == trained
        second.post("/v1/models/rollback", {"kind": "knowledge", "scope": "words"})
        assert predictions() == untrained
