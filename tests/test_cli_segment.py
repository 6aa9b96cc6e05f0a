"""The command that segments a picture."""

import json
import re

import numpy as np
import pytest
from command_line import run as run
from PIL import Image

TRUTH = np.zeros((36, 48), np.uint8)
TRUTH[:, 28:], TRUTH[10:26, 6:20] = 1, 2
COLOURS = np.array([[200, 40, 40], [40, 200, 40], [40, 40, 200]], np.uint8)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(COLOURS[TRUTH]).save("flag.png")
    return tmp_path


def read(name):
    with Image.open(name) as picture:
        return np.asarray(picture)


def test_writes_the_segments_and_replaces_nothing_unasked(run):
    output, summary = run("segment flag.png -k 3")
    assert not output
    assert "flag-3-segments.png" in summary
    assert (read("flag-3-segments.png") == TRUTH).mean() > 0.98
    assert "exists; give -o flag-3-segments.png" in run("segment flag.png -k 3", 2).err
    assert "overwrite the input" in run("segment flag.png -k 3 -o flag.png", 2).err
    assert (
        "overwrite another result" in run("segment flag.png -k 2 --plot flag-2-segments.png", 2).err
    )


def test_every_output_has_the_same_labels(run, folder):
    facts = json.loads(run("segment flag.png -k 3 -o out.npy --json --plot figure.svg")[0])
    assert (
        run("segment flag.png -k 3 -o out.csv -q")
        == run("segment flag.png -k 3 -o out.png -q")
        == ("", "")
    )
    labels = np.load("out.npy")
    assert (labels == np.loadtxt("out.csv", delimiter=",")).all()
    assert (labels == read("out.png")).all()
    assert facts["sizes"] == np.bincount(labels.ravel()).tolist()
    assert "<svg" in (folder / "figure.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("kind", ["palette", "16 bits", "transparent", "turned", "print"])
def test_pictures_as_they_are_saved(run, kind):
    picture, name, options = Image.fromarray(COLOURS[TRUTH]), "in.png", {}
    if kind == "palette":
        picture = picture.quantize(3)
    elif kind == "16 bits":
        picture = Image.fromarray(np.array([20_000, 1000, 50_000], np.uint16)[TRUTH])
    elif kind == "transparent":
        pixels = np.dstack([COLOURS[TRUTH], np.full_like(TRUTH, 255)])
        pixels[:, 28:], pixels[:18, 28:] = 0, [255, 255, 255, 0]
        picture = Image.fromarray(pixels)
    elif kind == "turned":
        picture, name, exif = picture.transpose(Image.Transpose.ROTATE_90), "in.jpg", Image.Exif()
        exif[0x0112] = 6
        options = {"exif": exif, "quality": 95}
    else:
        picture, name = picture.convert("CMYK"), "in.tif"
    picture.save(name, **options)
    run(f"segment {name} -k 3 -o out.png")
    assert (read("out.png") == TRUTH).mean() > 0.97


def test_a_large_picture_is_cut_small_and_answered_in_full(run):
    large = TRUTH.repeat(10, axis=0).repeat(10, axis=1)
    Image.fromarray(COLOURS[large]).save("large.png")
    run("segment large.png -k 3 --pixels 2000 -o out.png")
    assert (read("out.png") == large).mean() > 0.96
    run("segment large.png -k 3 --pixels 2000 --min-size 40000 -o out.png")
    assert np.bincount(read("out.png").ravel()).min() > 39_000


def test_more_segments_than_a_palette_has(run):
    run("segment flag.png -k 300 -o out.png")
    assert len(np.unique(read("out.png"))) == 300


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("flag.png -k 0", "-k must be an integer from 1 to 1,?728"),
        ("flag.png -k 2 --min-size 1000", "--min-size must be an integer from 1 to 864"),
        ("flag.png -k 2 --pixels 0", "--pixels"),
        ("notes.png -k 2", "notes.png: this is no picture"),
        ("half.png -k 2", "half.png: .*truncated"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(run, folder, line, message):
    (folder / "notes.png").write_text("a b\n")
    (folder / "half.png").write_bytes((folder / "flag.png").read_bytes()[:80])
    assert re.search(message, run(f"segment {line}", 1).err)
    assert not list(folder.glob("*segments*"))
