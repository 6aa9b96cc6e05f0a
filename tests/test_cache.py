"""Machine code on disk. The packaging job of `.ci/run` tries a real upgrade."""

import os

import pytest

from nx_spectralcut.runtime import cache, numba_internals
from nx_spectralcut.runtime.kernel import kernel


@pytest.fixture
def start(tmp_path, monkeypatch):
    """As a new process would, for a package of one file: whether it had to compile."""

    def compiles(value=1):
        monkeypatch.setattr(cache, "_FOLDER", cache.find_folder())
        compiled = kernel(double)
        assert compiled(value) == 2 * value
        return bool(compiled.stats.cache_misses)

    (tmp_path / "package" / "deep").mkdir(parents=True)
    (tmp_path / "package" / "deep" / "other.py").write_text("first")
    monkeypatch.setattr(cache, "_PACKAGE", tmp_path / "package")
    monkeypatch.setattr(numba_internals, "cache_root", lambda name: tmp_path / "cache")
    return compiles


def double(value):
    return 2 * value


def edit(tmp_path, text):
    (tmp_path / "package" / "deep" / "other.py").write_text(text)


def test_code_is_reused_until_any_file_or_the_compiler_changes(start, tmp_path, monkeypatch):
    assert [start(), start(), start(0.25), start(0.25), start()] == [1, 0, 1, 0, 0]
    edit(tmp_path, "other")
    assert [start(), start()] == [True, False]
    monkeypatch.setattr(numba_internals, "COMPILER", "with bounds checks")
    assert start()
    assert [path.name for path in (tmp_path / "package").rglob("*.*")] == ["other.py"]


def test_code_that_is_compiled_after_an_edit_is_not_kept_for_the_old_source(start, tmp_path):
    start()
    edit(tmp_path, "other")
    assert kernel(double)(0.25) == 0.5
    edit(tmp_path, "first")
    assert start(0.25)


def test_only_the_latest_used_folders_are_kept(start, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "FOLDERS_KEPT", 2)
    (tmp_path / "cache" / "theirs").mkdir(parents=True)
    for age, text in enumerate(["first", "second"]):
        edit(tmp_path, text)
        start()
        os.utime(cache._FOLDER, (age, age))
    compiled = []
    for text in "first", "third", "first", "second":
        edit(tmp_path, text)
        compiled.append(start())
    assert compiled == [False, True, False, True]
    assert len(list((tmp_path / "cache").iterdir())) == 3


def test_a_damaged_file_is_replaced(start):
    start()
    (file,) = cache._FOLDER.iterdir()
    file.write_bytes(file.read_bytes()[:100])
    assert [start(), start()] == [True, False]


def test_nowhere_to_write(start, tmp_path):
    (tmp_path / "cache").touch()
    assert [start(), start()] == [True, True]


def test_no_source_to_judge_by(start, tmp_path):
    (tmp_path / "package" / "deep" / "other.py").unlink()
    assert [start(), start()] == [True, True]
