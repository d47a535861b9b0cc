"""The docs' examples run. Blocks marked `console` or `py` need a server or other data."""

import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from helpers import ROOT

import quoth

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUNNERS = {"python": [sys.executable, "-c"], "sh": ["bash", "-e", "-c"]}
EXAMPLES = [
    pytest.param(language, code, id=f"{page.stem}-{language}")
    for page in PAGES
    for language, code in re.findall(
        r"^```(python|sh)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE
    )
]


@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_example_runs(tmp_path, language, code):
    for directory in ("examples", "docs"):
        shutil.copytree(ROOT / directory, tmp_path / directory)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        [*RUNNERS[language], code],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_relative_links_resolve(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_listed_api_exists():
    rows = re.findall(r"^\| `([\w.]+)` \| (`.+`) \|", (ROOT / "docs/api.md").read_text(), re.MULTILINE)
    listed = {(module, name) for module, names in rows for name in re.findall(r"`(\w+)`", names)}
    assert {name for module, name in listed if module == "quoth"} == set(quoth.__all__)
    assert [entry for entry in listed if not hasattr(import_module(entry[0]), entry[1])] == []
