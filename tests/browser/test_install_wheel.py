"""The package as users get it: built, then installed without extras in an environment of its own."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import PurePosixPath

import pytest
from playwright.sync_api import expect

import stbtm
from stbtm.resources import DATA, ROOT

pytestmark = pytest.mark.wheel


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The folder with the source archive, and the wheel that was built from it."""
    folder = tmp_path_factory.mktemp("built")
    run(sys.executable, "-m", "uv", "build", "--python", sys.executable, "--out-dir", folder, cwd=ROOT)
    return folder


@pytest.fixture(scope="module")
def installed(built):
    """Gives the path of a program in the new environment."""
    uv, environment = (sys.executable, "-m", "uv"), built / "environment"
    run(*uv, "venv", "--python", sys.executable, environment, cwd=built)
    run(*uv, "pip", "install", "--python", environment, *built.glob("*.whl"), cwd=built)
    scripts = sysconfig.get_path("scripts", "venv", {"base": str(environment)})
    return lambda program: shutil.which(program, path=scripts)


def test_the_source_archive_holds_only_tracked_files(built):
    with tarfile.open(*built.glob("*.tar.gz")) as archive:
        names = {"/".join(PurePosixPath(name).parts[1:]) for name in archive.getnames()}
    assert names - set(run("git", "ls-files", cwd=ROOT).splitlines()) == {"PKG-INFO"}


def test_the_wheel_credits_the_bundled_data(built):
    with zipfile.ZipFile(*built.glob("*.whl")) as wheel:
        (notice,) = (name for name in wheel.namelist() if name.endswith(".dist-info/licenses/NOTICE"))
        assert b"Natural Earth" in wheel.read(notice) and b"GeoNames" in wheel.read(notice)


def test_the_installed_command_fits_without_dask(installed, tmp_path):
    probe = "from importlib.util import find_spec; print(find_spec('dask'), find_spec('stbtm').origin)"
    dask, origin = run(installed("python"), "-c", probe, cwd=tmp_path).split(maxsplit=1)
    assert dask == "None" and "site-packages" in origin

    run(installed("stbtm"), "fit", DATA / "example_posts.csv", "--topics=6", "-o", "m.stbtm", cwd=tmp_path)
    topics = json.loads(run(installed("stbtm"), "topics", "m.stbtm", "--format=json", cwd=tmp_path))
    assert len(topics) == 6
    assert stbtm.load(tmp_path / "m.stbtm").info["posts"] == 600


def test_the_installed_dashboard_shows_every_page_of_the_demo(installed, serve, page):
    page.goto(serve([installed("stbtm"), "app", "--no-browser", "--port={port}"]))
    expect(page.locator(".sentence").first).to_contain_text("20 topics")
    expect(page.get_by_test_id("stAppDeployButton")).to_have_count(0)  # so our configuration was read

    links = page.get_by_test_id("stTopNavLink")
    expect(links).to_have_count(len(list((ROOT / "pages").glob("*.py"))))
    for link in links.all()[1:]:
        heading = page.locator("h1").inner_text()
        link.click()
        expect(page.locator("h1")).not_to_have_text(heading)
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        expect(page.get_by_test_id("stException")).to_have_count(0)
