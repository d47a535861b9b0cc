"""The cost of a stored index, on files that are generated from SQuAD's training articles."""

import json
import random
import sys
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from data import BenchmarkData, sample_examples
from long_texts import perturb_words
from measurement import ROUND_COUNT, measure_seconds
from resources import run_command

from quoth import Reader
from quoth.datasets import Example

FILE_COUNT = 5000
SMALL_FILE_COUNT = 50
PARAGRAPHS_PER_FILE = 22  # about 20 passages
QUESTION_COUNT = 100
QUOTH = [sys.executable, "-m", "quoth"]

# Asks each question once after a warm-up with others, and prints the mean time and the peak RSS.
WARM_SCRIPT = """
import json, sys, time, quoth
from pathlib import Path
reader, collection, questions = quoth.Reader(), quoth.Collection(Path(sys.argv[1])), json.load(sys.stdin)
for question in questions[:10]:
    reader.ask(question, collection)
start_time = time.perf_counter()
answer_count = sum(bool(reader.ask(question, collection)) for question in questions[10:])
print(json.dumps({
    "ms a question": 1000 * (time.perf_counter() - start_time) / len(questions[10:]),
    "peak MB": int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6,
    "passages": len(collection.store.passages),
    "answered percent": 100 * answer_count / len(questions[10:]),
}))
"""


def measure_index(data: BenchmarkData) -> dict[str, dict[str, float]]:
    """Each command runs in a new process. It needs Linux's /proc."""
    Reader()  # converts the model, which must not count
    with TemporaryDirectory() as name:
        large_directory, small_directory = Path(name, "large"), Path(name, "small")
        examples = write_files(data.load_examples("squad-train.json.gz"), large_directory, small_directory)
        build_seconds = time_index_command(large_directory)
        time_index_command(small_directory)
        large_index, small_index = (path.with_suffix(".quoth") for path in (large_directory, small_directory))
        questions = [example.question for example in sample_examples(examples, QUESTION_COUNT + 10)]
        first_file = min(small_directory.iterdir())
        first_question = next(e.question for e in examples if e.context in first_file.read_text("utf-8"))
        results = {
            "new process, seconds": {
                "one file": time_ask_command(first_question, first_file),
                "index": time_ask_command(first_question, large_index),
            },
            "warm, small index": measure_warm_questions(questions, small_index),
            "warm, large index": measure_warm_questions(questions, large_index),
            "MB": {
                "files": sum(path.stat().st_size for path in large_directory.iterdir()) / 1e6,
                "index": large_index.stat().st_size / 1e6,
            },
        }
        refresh_seconds = []
        for path in random.Random(0).sample(sorted(large_directory.iterdir()), ROUND_COUNT):
            path.write_text(path.read_text("utf-8") + "\n\nThe gate code is 4471.", "utf-8")
            refresh_seconds.append(time_index_command(large_directory))
        return results | {"indexing, seconds": {"build": build_seconds, "refresh": median(refresh_seconds)}}


def write_files(examples: list[Example], large_directory: Path, small_directory: Path) -> list[Example]:
    """Write both directories, and return the answerable examples that the small one has.

    The articles fill about a sixth of the files. The others are copies with some words changed.
    """
    paragraphs = list(dict.fromkeys(example.context for example in examples))
    large_directory.mkdir()
    small_directory.mkdir()
    for file_index in range(FILE_COUNT):
        copy_index, start = divmod(file_index * PARAGRAPHS_PER_FILE, len(paragraphs))
        text = "\n\n".join(paragraphs[start : start + PARAGRAPHS_PER_FILE])
        for directory in (large_directory, small_directory)[: 1 + (file_index < SMALL_FILE_COUNT)]:
            path = directory / f"{file_index:04}.txt"
            path.write_text(perturb_words(text, file_index) if copy_index else text, "utf-8")
    small_paragraphs = set(paragraphs[: SMALL_FILE_COUNT * PARAGRAPHS_PER_FILE])
    return [example for example in examples if example.answers and example.context in small_paragraphs]


def time_index_command(directory: Path) -> float:
    return measure_seconds(partial(run_command, [*QUOTH, "index", directory, "-o", f"{directory}.quoth"]))


def time_ask_command(question: str, path: Path) -> float:
    command = [*QUOTH, "ask", question, path, "--min-confidence", "0"]
    return median(measure_seconds(partial(run_command, command)) for _ in range(ROUND_COUNT))


def measure_warm_questions(questions: list[str], index_path: Path) -> dict[str, float]:
    return json.loads(run_command([sys.executable, "-c", WARM_SCRIPT, index_path], questions))
