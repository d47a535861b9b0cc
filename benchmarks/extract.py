"""`quoth extract` against the library's throughput, and its peak memory as the file count grows.

    python benchmarks/extract.py SQUAD.json
    python benchmarks/extract.py TEXT_DIRECTORY --released CHECKOUT

Each file holds SQuAD paragraphs. The command is timed as a whole process, and again without its start-up
time. The library is timed with the model loaded and the texts in memory.

With --released, it measures documents a second, for ten questions on 20-page PDFs, beside the checkout
of an earlier release. Each runs as a whole process with its default model. The PDFs are typeset from the
contracts in TEXT_DIRECTORY.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import textwrap
from itertools import batched, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from measurement import measure_seconds, time_call

import quoth
from quoth.datasets import load_dataset
from quoth.documents import find_files, read_file

# A child's peak RSS includes that of the process that forked it, so this small process starts the command.
PEAK_MEMORY_SCRIPT = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
MAXRSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024

PDF_PAGE_COUNT, PDF_LINES_PER_PAGE, PDF_LINE_WIDTH = 20, 46, 95
CONTRACT_QUESTIONS = """name,question,type
parties,Who are the parties to the agreement?,organization list
date,What is the effective date?,date
term,How long does the agreement last?,duration
law,Which law governs the agreement?,text
signatory,Who signed the agreement?,person
purpose,What is the purpose of the disclosure?,text
notice,How much notice is needed to terminate?,duration
fee,What fee is payable?,money
solicit,Is there a non-solicit clause?,clause
return,Must confidential information be returned?,clause
"""


def write_files(
    directory: Path, paragraphs: list[str], file_count: int, paragraphs_per_file: int
) -> list[str]:
    """Write distinct text files to the new `directory`, and return their texts."""
    directory.mkdir()
    source = cycle(paragraphs)
    texts = [
        "\n\n".join([f"File {index}.", *islice(source, paragraphs_per_file)]) for index in range(file_count)
    ]
    for index, text in enumerate(texts):
        (directory / f"{index:06}.txt").write_text(text, encoding="utf-8")
    return texts


def measure_command(questions_path: Path, input_path: Path, model: str | None) -> tuple[float, float]:
    """Return the seconds and the peak megabytes of a run that has no journal to resume from."""
    with TemporaryDirectory() as output_directory:
        command = [sys.executable, "-c", PEAK_MEMORY_SCRIPT, sys.executable, "-m", "quoth", "extract"]
        command += [questions_path, input_path, "-o", f"{output_directory}/out.csv"]
        command += ["--model", model] if model else []
        maxrss, elapsed_seconds = time_call(lambda: int(subprocess.check_output(command)))
    return elapsed_seconds, maxrss * MAXRSS_UNIT_BYTES / 1e6


def measure_library(reader: quoth.Reader, questions: list[str], texts: list[str]) -> float:
    pairs = ((question, context) for context in map(quoth.Collection, texts) for question in questions)
    return measure_seconds(lambda: reader.ask_many(pairs))


def write_pdfs(directory: Path, text_directory: Path, file_count: int) -> None:
    """Typeset the texts, one after another, as PDFs of `PDF_PAGE_COUNT` pages."""
    from reportlab.pdfgen.canvas import Canvas

    directory.mkdir()
    texts = (read_file(path)[0].text for path in cycle(find_files(text_directory)))
    paragraphs = (paragraph for text in texts for paragraph in text.split("\n\n") if paragraph.strip())
    lines = (line for paragraph in paragraphs for line in [*textwrap.wrap(paragraph, PDF_LINE_WIDTH), ""])
    pages = batched(lines, PDF_LINES_PER_PAGE, strict=False)
    for index in range(file_count):
        canvas = Canvas(str(directory / f"{index:03}.pdf"))
        for page in islice(pages, PDF_PAGE_COUNT):
            text = canvas.beginText(60, 780)
            text.setFont("Times-Roman", 11, leading=15.5)
            text.textLines(list(page))
            canvas.drawText(text)
            canvas.showPage()
        canvas.save()


def compare_with_release(
    text_directory: Path, checkout: Path, file_count: int, round_count: int
) -> dict[str, object]:
    """Alternate the two programs, after a run of each on one file that converts and caches its model."""
    sources = {"current": Path(quoth.__file__).parents[1], "released": checkout.absolute() / "src"}
    if not (sources["released"] / "quoth").is_dir():
        raise SystemExit(f"{checkout} is not a checkout of Quoth")
    with TemporaryDirectory() as temporary_directory:
        questions_path, pdf_directory = (
            Path(temporary_directory, name) for name in ("questions.csv", "pdfs")
        )
        questions_path.write_text(CONTRACT_QUESTIONS, encoding="utf-8")
        write_pdfs(pdf_directory, text_directory, file_count)

        def time_job(name: str, input_path: Path) -> float:
            with TemporaryDirectory() as output_directory:
                command = [sys.executable, "-m", "quoth", "extract", questions_path, input_path]
                command += ["-o", f"{output_directory}/out.csv"]
                environment = os.environ | {"PYTHONPATH": str(sources[name])}
                return measure_seconds(lambda: subprocess.run(command, env=environment, check=True))

        for name in sources:
            time_job(name, pdf_directory / "000.pdf")
        rounds = [{name: time_job(name, pdf_directory) for name in sources} for _ in range(round_count)]
    rates = {name: file_count / statistics.median(seconds[name] for seconds in rounds) for name in sources}
    return {
        "files": file_count,
        "documents_per_second": {name: round(rate, 3) for name, rate in rates.items()},
        "rate_ratio": round(rates["current"] / rates["released"], 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="SQuAD JSON or, with --released, a directory of contracts")
    parser.add_argument("--released", type=Path, help="a checkout of the release to compare with")
    parser.add_argument("--pdfs", type=int, default=8, help="for the comparison with --released")
    parser.add_argument("--model")
    parser.add_argument("--questions", type=int, default=10)
    parser.add_argument("--files", type=int, default=200)
    parser.add_argument("--many-files", type=int, default=2000, help="for the second memory measurement")
    parser.add_argument("--paragraphs", type=int, default=1, help="in each file")
    parser.add_argument("--rounds", type=int, default=3, help="of timing; the median is reported")
    args = parser.parse_args()
    if args.released:
        print(json.dumps(compare_with_release(args.data, args.released, args.pdfs, args.rounds), indent=2))
        return

    first_questions: dict[str, str] = {}  # by context
    for example in load_dataset(args.data).examples:
        first_questions.setdefault(example.context, example.question)
    stride = max(args.files * args.paragraphs // args.questions, 1)
    paragraphs, questions = list(first_questions), list(first_questions.values())[::stride][: args.questions]
    reader = quoth.Reader(args.model)

    with TemporaryDirectory() as temporary_directory:
        questions_path, minimal_file, small_directory, large_directory = (
            Path(temporary_directory, name) for name in ("questions.txt", "minimal.txt", "small", "large")
        )
        questions_path.write_text("\n".join(questions), encoding="utf-8")
        minimal_file.write_text("A word.", encoding="utf-8")
        texts = write_files(small_directory, paragraphs, args.files, args.paragraphs)
        write_files(large_directory, paragraphs, args.many_files, args.paragraphs)
        measure_library(reader, questions, texts[:2])  # warm-up
        rounds = [
            (
                measure_library(reader, questions, texts),
                measure_command(questions_path, minimal_file, args.model)[0],
                *measure_command(questions_path, small_directory, args.model),
            )
            for _ in range(args.rounds)
        ]
        _, large_peak_mb = measure_command(questions_path, large_directory, args.model)

    medians = map(statistics.median, zip(*rounds, strict=True))
    library_seconds, start_up_seconds, command_seconds, small_peak_mb = medians
    answer_count = len(questions) * args.files
    results = {
        "model": reader.name,
        "cores": reader.threads,
        "questions": len(questions),
        "files": args.files,
        "library_per_second": round(answer_count / library_seconds, 1),
        "extract_per_second": round(answer_count / command_seconds, 1),
        "rate_ratio": round(library_seconds / command_seconds, 3),
        "start_up_seconds": round(start_up_seconds, 2),
        "rate_ratio_after_start_up": round(library_seconds / (command_seconds - start_up_seconds), 3),
        "peak_mb": {args.files: round(small_peak_mb), args.many_files: round(large_peak_mb)},
        "peak_ratio": round(large_peak_mb / small_peak_mb, 3),
    }
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
