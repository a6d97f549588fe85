import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import patrec
from patrec.cli import cli


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a line in an empty folder, and check its status. `name_txt="..."` first writes name.txt."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0, stdin=None, **files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_text(text, "utf-8")
        result = CliRunner().invoke(cli, shlex.split(line), input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run


@pytest.fixture
def shell(tmp_path):
    """Run a script in bash, where `patrec` is a process of its own. Gives the status and all the output."""
    if os.name != "posix":
        pytest.skip("it needs bash")
    (program := tmp_path / ".bin" / "patrec").parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m patrec "$@"\n')
    program.chmod(0o755)
    environment = os.environ | {
        "PATH": f"{program.parent}:{os.environ['PATH']}",
        "PYTHONPATH": str(Path(patrec.__file__).parents[1]),
    }

    def shell(script):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(["bash", "-c", script], cwd=tmp_path, env=environment, **streams, check=False)
        return done.returncode, done.stdout.decode()

    return shell
