import os

from lexigauge.kit.model_files import ModelFiles


def test_local_files_and_their_folders_are_on_disk_once_stored(tmp_path, monkeypatch):
    (tmp_path / "trained" / "encoder").mkdir(parents=True)
    (tmp_path / "trained" / "encoder" / "weights").write_bytes(b"weights")
    flushed = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: flushed.add(os.fstat(descriptor).st_ino))
    store = tmp_path / "store"
    ModelFiles(str(store)).store(tmp_path / "trained", "versions/1")
    assert (store / "versions/1/encoder/weights").read_bytes() == b"weights"
    assert flushed == {place.stat().st_ino for place in [store, *store.rglob("*")]}
