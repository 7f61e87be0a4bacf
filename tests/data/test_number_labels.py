"""Measurements are read as numbers, with the same outcome as if each were spelt."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from distbn.data.formats import frames
from distbn.data.labels import NumberLabels
from distbn.data.read import read_table

VALUES = np.random.default_rng(0).normal(size=300) * 100


def with_cells(cells, spell=float):
    return [*cells, *map(spell, VALUES[len(cells) :])]


def outcome(data):
    reading = read_table(data, na=["-99", "NA"])
    return reading.table.fingerprint(), reading.summary


def assert_read_as_if_spelt(data, monkeypatch):
    quick = outcome(data)
    monkeypatch.setattr(frames, "_plain_numbers", lambda cells: None)
    assert quick == outcome(data)


@pytest.mark.parametrize(
    "cells",
    [
        ["", "NA", "?", "NaN", "."],
        ["-99", "-99.0", "-9.9e1", "+1", "01", "1"],
        ["Infinity", "?"],
        ["<-300", " 1.5", "1.5"],
    ],
)
def test_numbers_in_a_text_file(cells, tmp_path, monkeypatch):
    frame = pd.DataFrame({"x": with_cells(cells, str), "y": VALUES})
    frame.to_csv(path := tmp_path / "table.csv", index=False)
    assert_read_as_if_spelt(path, monkeypatch)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (with_cells([None, np.nan, -np.nan, 0.0, -0.0, -99.0]), pa.float64()),
        (with_cells([None, 0.1, np.inf]), pa.float32()),
        (with_cells([None, -99], lambda value: int(value * 100)), pa.int32()),
        ([2**60 + place for place in range(300)], pa.int64()),
        (with_cells([None, ""], str), pa.string()),
    ],
)
def test_numbers_in_a_typed_column(cells, kind, monkeypatch):
    chunks = [cells[:2], cells[2:]]
    table = pa.table({"x": pa.chunked_array(chunks, kind), "y": VALUES, "z": -VALUES})
    (column,) = frames.open_arrow(table).load([0])
    assert len(set(column.labels.tolist())) == len(column.labels)
    assert_read_as_if_spelt(table, monkeypatch)


@pytest.mark.parametrize("numeric", ["bin", "gaussian"])
@pytest.mark.parametrize("form", ["frame", "csv", "parquet"])
def test_few_labels_of_a_long_table_are_spelt(form, numeric, tmp_path, monkeypatch):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(5000, 2)), columns=["x", "y"])
    data.loc[::7, "x"], data.loc[::9, "y"] = np.nan, -99
    if form != "frame":
        getattr(data, f"to_{form}")(data := tmp_path / f"table.{form}", index=False)
    spelt, spell = set(), NumberLabels._spelt
    monkeypatch.setattr(NumberLabels, "_spelt", lambda *at: spelt.add(at[1]) or spell(*at))
    assert read_table(data, numeric=numeric, na="-99", missing="drop").table.rows > 3000
    assert 0 < len(spelt) < 1000
