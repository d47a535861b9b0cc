"""Benchmark inference against the baselines, and update reading.json. It needs an otherwise idle machine.

python benchmarks/reading.py DATA_DIRECTORY [BENCHMARK ...]
"""

import argparse
import json
from importlib.metadata import version
from pathlib import Path

import fields
import index
import long_texts
import paragraphs
import resources
import retrieval
from chart import draw_chart
from data import BenchmarkData
from machine import describe_cpu

RESULTS_PATH = Path(__file__).with_suffix(".json")
# By their keys in reading.json.
BENCHMARKS = {
    "fields": fields.measure_fields,
    "untyped_fields": fields.measure_untyped_fields,
    "pipeline_fields": fields.measure_pipeline_fields,
    "speed": paragraphs.measure_speed,
    "accuracy": paragraphs.measure_accuracy,
    "peer_accuracy": paragraphs.measure_baseline_accuracy,
    "other_text": paragraphs.measure_out_of_domain_accuracy,
    "held_out_documents": paragraphs.measure_held_out_documents,
    "articles": long_texts.measure_articles,
    "library": long_texts.measure_library,
    "collections": long_texts.measure_collections,
    "recall": retrieval.measure_recall,
    "index": index.measure_index,
    "start_up": resources.measure_start_up,
    "memory": resources.measure_memory,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=BenchmarkData.__doc__)
    parser.add_argument("benchmarks", nargs="*", choices=BENCHMARKS, help="the default is all")
    args = parser.parse_args()
    data = BenchmarkData(args.data)
    for name in args.benchmarks or BENCHMARKS:
        serialized = json.dumps(BENCHMARKS[name](data))
        result = json.loads(serialized, parse_float=lambda digits: round(float(digits), 3))
        print(name, json.dumps(result, indent=2), flush=True)
        results = json.loads(RESULTS_PATH.read_text()) if RESULTS_PATH.exists() else {}
        results[name] = result
        results.setdefault("measured on", {})[name] = (
            f"{describe_cpu()}, ONNX Runtime {version('onnxruntime')}"
        )
        RESULTS_PATH.write_text(json.dumps(results, indent=2) + "\n")
    if {"speed", "accuracy", "peer_accuracy"} <= results.keys():
        draw_chart(results["speed"], results["accuracy"] | results["peer_accuracy"])


if __name__ == "__main__":
    main()
