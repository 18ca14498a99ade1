"""Fixtures for the tests that run the real program, which the environment variable VARBENCH names."""
import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def by_id(report):
    return {cell["id"]: cell for cell in report["cells"]}


class Varbench:
    """Runs the program in a folder of the test's own."""

    path = Path(os.environ.get("VARBENCH", ROOT / "build/bin/varbench")).resolve()

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, status=0, **options):
        """The finished process, whose exit status must be `status`."""
        done = subprocess.run([self.path, *map(str, arguments)], cwd=self.folder, capture_output=True,
                              text=True, timeout=600, **options)
        assert done.returncode == status, done.stdout[-2000:] + done.stderr[-2000:]
        return done

    def refuses(self, *arguments):
        """The message with which the program refuses bad input."""
        return self(*arguments, status=2).stderr

    def write(self, name, contents):
        """Saves bytes, text, or anything else as JSON, and returns the name."""
        if not isinstance(contents, (str, bytes)):
            contents = json.dumps(contents)
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return name

    def read(self, name):
        return json.loads((self.folder / name).read_text())

    def report(self, suite, *arguments, output="report.json", timing=False, status=0):
        """Runs a suite, given by name or as a dict, and returns the report."""
        if isinstance(suite, dict):
            suite = self.write("suite.json", suite)
        self("run", suite, "-o", output, *([] if timing else ["--no-timing"]), *arguments, status=status)
        return self.read(output)


@pytest.fixture
def varbench(tmp_path):
    return Varbench(tmp_path)


@pytest.fixture(scope="session")
def root():
    """The top folder of the source tree."""
    return ROOT
