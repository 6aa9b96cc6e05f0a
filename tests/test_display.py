import numpy as np

from nx_spectralcut.runtime.display import Tabular


class Record(Tabular):
    def __init__(self, caption, **columns):
        self._table = lambda: (caption, columns)


def test_columns_line_up():
    record = Record("Two\nlines", n=np.array([5, 12000]), share=[1 / 3, 1.0], note=["", "best"])
    assert repr(record).splitlines() == [
        "Two",
        "lines",
        "     n   share  note",
        "     5  0.3333",
        "12,000       1  best",
    ]


def test_text_stays_text_in_a_notebook():
    assert Record("<i>", **{"&": ["<b>"]})._repr_html_() == (
        "<p>&lt;i&gt;</p><table><thead><tr><th>&amp;</th></tr></thead>"
        "<tbody><tr><td>&lt;b&gt;</td></tr></tbody></table>"
    )


def test_a_long_table_counts_what_it_leaves_out():
    assert repr(Record("", n=range(60))).split()[-1] == "59"
    assert repr(Record("", n=range(100))).split()[-3:] == ["59", "40", "more"]
