"""The entry point, and what every command shares."""

import json
import logging
import ntpath
import os
import subprocess
import sys
import tomllib
from types import SimpleNamespace

import pytest
from helpers import QUOTH, ROOT, run_cli

from quoth.cli.console import configure_logging
from quoth.cli.main import main
from quoth.config import Precision, ReaderConfig
from quoth.errors import QuothError

ASK_BIDAF = ["ask", "Where does Mara live?", "--model", "bidaf", "--min-confidence", "0"]


@pytest.fixture
def package_logger(monkeypatch):
    """The `quoth` logger, whose configuration is restored after the test."""
    logger = logging.getLogger("quoth")
    level = logger.level
    monkeypatch.setattr(logger, "handlers", [])
    monkeypatch.setattr(logger, "propagate", True)
    yield logger
    logger.setLevel(level)


def test_version_option_prints_package_version():
    expected = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    result = run_cli("--version")
    assert (result.returncode, result.stdout) == (0, f"quoth {expected}\n")


def test_log_records_are_printed_as_sanitized_lines(package_logger, capsys):
    configure_logging()
    logger = package_logger.getChild("training")
    logger.debug("Hidden")
    logger.info("Epoch %d \x1b[2J", 3)
    assert capsys.readouterr() == ("", "Epoch 3 \N{REPLACEMENT CHARACTER}[2J\n")


@pytest.fixture
def run_main(package_logger, monkeypatch):
    """Return a function that runs the entry point in this process, and returns the exit status."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["quoth", *map(str, arguments)])
        monkeypatch.setattr(sys, "excepthook", sys.excepthook)  # Typer replaces it.
        with pytest.raises(SystemExit) as exit_info:
            main()
        return exit_info.value.code

    return run


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (MemoryError(), "quoth: out of memory"),
        (RuntimeError("first line\nsecond line"), "quoth: unexpected RuntimeError: first line."),
        (EOFError(), "quoth: unexpected EOFError."),
        (BaseException("a panic"), "quoth: unexpected BaseException: a panic."),
    ],
)
def test_unexpected_exception_is_one_line_and_exits_2(run_main, monkeypatch, capsys, error, expected):
    def raise_error(*_, **__):
        raise error

    monkeypatch.setattr("quoth.collection.load", raise_error)
    assert run_main("ask", "Who?", "--text", "Mara.") == 2
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith(expected)


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_closed_output_pipe_exits_2(options):
    read_end, write_end = os.pipe()
    os.close(read_end)
    command = [*QUOTH, *ASK_BIDAF, "--text", "Mara lives in Leeds.", *options]
    with os.fdopen(write_end, "wb") as pipe:
        result = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (2, b"")


def test_windows_expands_only_path_arguments(run_main, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr("typer.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(os.path, "expandvars", ntpath.expandvars)
    monkeypatch.setattr("quoth.cli.command.SHELL_EXPANDS_PATHS", False)
    monkeypatch.setenv("HOME", str(tmp_path))

    text = "Mara lives in Leeds for $$5 in %HOME%."
    assert run_main(*ASK_BIDAF, "--json", "--text", text) == 0
    assert json.loads(capsys.readouterr().out)["sentence"] == text

    (tmp_path / "note.txt").write_text(text)
    assert run_main(*ASK_BIDAF, "--json", "~/*.txt") == 0
    assert json.loads(capsys.readouterr().out)["source"] == str(tmp_path / "note.txt")


@pytest.mark.parametrize(
    "command",
    [
        "ask Who? --text Mara.",
        "extract {docs}/questions.csv {docs} -o out.csv",
        "serve --port 0",
        "eval {docs}/questions.csv",
        "predict {docs}/questions.csv -o out.json",
    ],
    ids=lambda command: command.split()[0],
)
def test_reader_options_reach_the_reader(run_main, monkeypatch, tmp_path, command):
    configs = []

    def record_and_stop(self, model, **options):
        configs.append(ReaderConfig(model, **options))
        raise QuothError

    monkeypatch.setattr("quoth.reader.Reader.__init__", record_and_stop)
    monkeypatch.chdir(tmp_path)
    arguments = [argument.format(docs=ROOT / "docs") for argument in command.split()]
    run_main(*arguments, "--model", "bidaf", "--full", "--precision", "fp32", "--threads", 3)
    assert configs == [ReaderConfig("bidaf", skim=False, precision=Precision.FP32, threads=3)]
