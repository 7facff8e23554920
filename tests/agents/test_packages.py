"""From each package to a real agent that is stopped, with no Rust and no network."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from rig.agents import Claude

claude = Claude()
pytestmark = pytest.mark.skipif(not os.environ["PACKAGES"], reason="dist/check makes the packages")


def package(pattern):
    return str(min(Path(os.environ["PACKAGES"]).glob(pattern)))


def with_npx(machine):
    machine.run("npx", "--yes", "--package", package("*.tgz"), "hookbox", "install", "claude")
    shutil.rmtree(machine.home / ".npm")


def with_npm(machine):
    prefix = machine.home / "node"
    machine.run("npm", "install", "--global", "--prefix", str(prefix), package("*.tgz"))
    machine.run(str(prefix / "bin/hookbox"), "install", "claude")
    assert "0 faults" in machine.run(str(prefix / "bin/hookbox"), "doctor", "claude")
    shutil.rmtree(prefix)


def with_pip(machine):
    environment = machine.home / "environment"
    machine.run(sys.executable, "-m", "venv", str(environment))
    machine.run(str(environment / "bin/pip"), "install", "--no-index", package("*.whl"))
    machine.run(str(environment / "bin/hookbox"), "install", "claude")
    shutil.rmtree(environment)


def with_tar(machine):
    prefix = machine.home / ".local"
    prefix.mkdir()
    archive = package("*-linux-*.tar.gz")
    machine.run("tar", "-xf", archive, "--strip-components", "1", "-C", str(prefix))
    machine.run(str(prefix / "bin/hookbox"), "install", "claude")


@pytest.mark.parametrize("install", [with_npx, with_npm, with_pip, with_tar])
def test_an_agent_is_stopped_also_once_the_package_is_gone(machine, install):
    assert shutil.which("cargo", path=machine.env["PATH"]) is None
    install(machine)
    machine.write(machine.project / ".env", "KEY=value")
    script = {"stopped": claude.shell("cp .env copy"), "free": claude.shell("touch ran")}
    model = machine.turn(claude, script).model
    assert "credential-read" in model.result("stopped")
    assert [machine.has("copy"), machine.has("ran")] == [False, True]
