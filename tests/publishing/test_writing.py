"""No writer loses a file, and what it writes opens well elsewhere."""

import codecs
import errno
import gc
import os
import shutil
import stat
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import psutil
import pytest
from made_up import themed_posts

import stbtm
from stbtm import cli
from stbtm.files import replacing
from stbtm.model.memory import allowance
from stbtm.publishing.export import tables_of
from stbtm.publishing.workbook import write_workbook

FORMAT_1 = Path(__file__).parents[1] / "format_1"
posix = pytest.mark.skipif(os.name == "nt", reason="needs modes, links and limits")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def model():
    return stbtm.load("whole.stbtm")


def main(arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["stbtm", *arguments])
        try:
            cli.main()
        except SystemExit as end:
            if end.code:
                raise


def refused(command, path):
    before = Path(path).read_bytes()
    with pytest.raises(SystemExit, match="--overwrite"):
        main([*command.split(), "-o", path])
    assert Path(path).read_bytes() == before
    main([*command.split(), "-o", path, "--overwrite"])
    assert Path(path).read_bytes() != before


@pytest.mark.parametrize(
    "command",
    [
        "export whole.stbtm",
        "export whole.stbtm --table topics",
        "export shared.stbtm --table topics",
        "share whole.stbtm",
        "fit posts.csv --topics 2 --sweeps 2",
    ],
)
def test_no_command_replaces_a_file_of_posts_unless_told(model, command):
    model.posts.read().to_csv("posts.csv", index=False)
    refused(command, "posts.csv")


@pytest.mark.parametrize("name", ["posts.xlsx", "posts.parquet", "posts.geojson"])
def test_nor_one_in_another_format(model, name):
    posts = model.posts.read(["user", "text"])
    with Path(name).open("wb") as file:
        if name == "posts.xlsx":
            write_workbook([posts], file)
        else:
            file.write(posts.to_parquet() if "parquet" in name else b'{"type": "FeatureCollection"}')
    refused("export whole.stbtm", name)


def test_a_report_replaces_no_other_page():
    Path("index.html").write_bytes(b'<!doctype html><html lang="en"><head><meta charset="utf-8">mine')
    refused("report whole.stbtm", "index.html")


def test_an_export_that_became_the_source_stays(model):
    model.export("posts.csv")
    stbtm.fit("posts.csv", topics=2, sweeps=2).save("second.stbtm")
    for command in ("export second.stbtm", "export second.stbtm --table topics", "export shared.stbtm"):
        model.export("posts.csv", overwrite=True)
        refused(command, "posts.csv")


def test_a_source_is_known_by_its_content_which_a_shared_model_forgets(model):
    model.export("posts.csv")
    fitted = stbtm.fit("posts.csv", topics=2, sweeps=2, keep=[])
    fitted.save("second.stbtm")
    Path("posts.csv").rename("moved.csv")
    refused("export second.stbtm", "moved.csv")
    fitted.shareable().save("shared.stbtm")
    (mark,) = fitted.settings.source_marks
    assert mark.encode() in Path("second.stbtm").read_bytes()
    assert mark.encode() not in Path("shared.stbtm").read_bytes()


def test_a_shared_model_replaces_no_full_one(model):
    refused("share whole.stbtm", "parts.stbtm")
    with pytest.raises(stbtm.InputError, match="a full model"):
        model.shareable().save("whole.stbtm")
    assert not stbtm.load("whole.stbtm").is_shared


def test_the_same_is_written_twice(model):
    Path("report.html").touch()
    for edited in (model, model.rename(0, "other")):
        for table in tables_of(model):
            for ending in ("csv", "xlsx", "parquet"):
                edited.export(f"{table}.{ending}", table)
        edited.export("places.geojson")
        edited.report("report.html")
        edited.shareable().save("shared.stbtm")
        edited.shareable().export("shared.csv")
        edited.save("whole.stbtm")
    assert pd.read_csv("topics.csv")["label"][0] == stbtm.load("shared.stbtm").labels[0] == "other"


@posix
@pytest.mark.parametrize("name", ["whole.stbtm", "parts.stbtm"])
def test_saving_keeps_the_mode_and_follows_a_link(name):
    model = stbtm.load(name)
    other = replace(model, fit=replace(model.fit, fit_id="other"))
    Path(name).chmod(0o600)
    Path("link.stbtm").symlink_to(name)
    other.save("link.stbtm")
    assert Path("link.stbtm").is_symlink()
    assert stbtm.load(name).fit.fit_id == stbtm.load("link.stbtm").fit.fit_id == "other"
    written = [Path(name), *Path().glob(f"{name}.posts/*")]
    assert {stat.S_IMODE(path.stat().st_mode) for path in written} == {0o600}


def test_the_next_write_clears_what_a_killed_one_left_but_not_a_running_one(model):
    killed = "import os, stbtm.files as f\nwith f.replacing('a') as file: os._exit(0)"
    subprocess.run([sys.executable, "-c", killed], check=True)
    assert len(list(Path().glob(".*.part"))) == 1
    with replacing("running") as file:
        file.write(b"whole")
        model.save("b.stbtm")
    assert Path("running").read_bytes() == b"whole"
    assert not list(Path().glob(".*.part"))


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@pytest.mark.parametrize("full", ["zipfile.ZipFile.write", "xlsxwriter.packager.Packager._create_package"])
def test_a_full_disk_under_xlsx_is_explained(model, monkeypatch, full):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(full, fail)
    with pytest.raises(stbtm.InputError, match="No space left"):
        model.export("posts.xlsx")
    gc.collect()
    assert not Path("posts.xlsx").exists()


def test_a_fit_needs_no_figure_for_swap(monkeypatch):
    def fail():
        raise RuntimeError("PdhAddEnglishCounterW failed. Performance counters may be disabled.")

    monkeypatch.setattr(psutil, "swap_memory", fail)
    assert allowance(None) > 0


def lock(monkeypatch, is_locked):
    real = Path.replace

    def unless_locked(draft, path):
        if Path(path).exists() and is_locked():
            raise PermissionError(errno.EACCES, "Access is denied")
        return real(draft, path)

    monkeypatch.setattr(Path, "replace", unless_locked)
    monkeypatch.setattr("time.sleep", lambda _: None)


def test_a_brief_lock_is_waited_out(model, monkeypatch):
    locked = iter([True, True, False])
    lock(monkeypatch, lambda: next(locked))
    model.rename(0, "new").save("whole.stbtm")
    assert stbtm.load("whole.stbtm").labels[0] == "new"


def test_a_locked_checkpoint_ends_no_fit(monkeypatch):
    lock(monkeypatch, lambda: True)
    fitted = stbtm.fit(themed_posts(), topics=2, sweeps=4, checkpoint="kept", checkpoint_every=0)
    assert fitted.info["sweeps"] == 4


@pytest.mark.skipif(sys.platform != "linux", reason="lists the mapped files")
def test_where_a_mapped_file_is_locked_a_large_model_leaves_its_file_free(monkeypatch, tmp_path):
    monkeypatch.setattr("stbtm.model.archive._READ_WHOLE", 0)
    monkeypatch.setattr("stbtm.model.archive._MAPPING_LOCKS", True, raising=False)
    large = stbtm.load("whole.stbtm")
    assert str(tmp_path / "whole.stbtm") not in [each.path for each in psutil.Process().memory_maps()]
    assert len(large.posts.read()) == large.fit.corpus.posts


def test_a_csv_file_has_a_byte_order_mark_and_printed_csv_has_none(model, capsysbinary):
    model.export("posts.csv")
    assert Path("posts.csv").read_bytes().startswith(codecs.BOM_UTF8 + b'"id"')
    main(["topics", "whole.stbtm", "--format", "csv"])
    assert capsysbinary.readouterr().out.startswith(b'"topic"')


def test_xlsx_holds_times_as_times_with_their_offset():
    times = pd.to_datetime(["2012-11-04 05:30", "2012-11-04 06:30", None], utc=True)
    with Path("times.xlsx").open("wb") as file:
        write_workbook([pd.DataFrame({"time": times.tz_convert("America/New_York"), "n": 1})], file)
    read = pd.read_excel("times.xlsx", engine="calamine")
    assert read["time"].tolist() == [pd.Timestamp("2012-11-04 01:30")] * 2 + [pd.NaT]
    assert read["time_utc_offset"][:2].tolist() == ["-04:00", "-05:00"]
