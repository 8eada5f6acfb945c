import errno
import tempfile
from unittest.mock import Mock

import polars as pl
import pytest

from lexigauge.kit.tables import Format, write_table


def test_a_workbook_on_a_full_disk_fails_with_that_cause_and_leaves_no_rows_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr("xlsxwriter.workbook.ZipFile", Mock(side_effect=OSError(errno.ENOSPC, "disk full")))
    with pytest.raises(OSError, match="disk full"):
        write_table(pl.DataFrame({"learner": ["ana"]}), Format.XLSX)
    assert list(tmp_path.iterdir()) == []
