"""`quoth serve` on loopback: its throughput against `ask_many`, then its statuses and memory in a soak test.

    python benchmarks/server.py SQUAD.json

The clients share the CPUs with the server, so they are plain connections that send pre-encoded bodies.
"""

import argparse
import json
import random
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path

import psutil
from baselines import Pair
from measurement import create_batch_runner, list_pairs, run_interleaved, time_call

import quoth
from quoth.datasets import load_dataset

type Request = tuple[str, bytes]

MALFORMED_REQUESTS: list[Request] = [
    ("/api/ask", b'{"question": "Who'),
    ("/api/ask", b"\xff\xfe\x00"),
    ("/api/ask", b"[" * 5000),
    ("/api/ask", b'{"question": 7, "context": null}'),
    ("/api/ask", b'{"question": " ", "context": "So."}'),
    ("/api/ask", b'{"question": "%s", "context": "So."}' % (b"why " * 300)),
    ("/api/rank", b'{"question": "Who?", "context": "So.", "top_k": -1}'),
    ("/api/ask-files", b"{}"),
    ("/", b'{"inputs": {"question": "Who?", "context": ""}}'),
    ("/", b'{"inputs": {"question": "Who?", "context": "So."}, "parameters": {"doc_stride": 999}}'),
    ("/nowhere", b""),
]


@contextmanager
def start_server(model: str, *paths: Path) -> Iterator[tuple[psutil.Process, int]]:
    command = [sys.executable, "-m", "quoth", "serve", "--port", "0", "--model", model, *map(str, paths)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line for line in process.stderr if "http://" in line)
            # A full pipe would block the server's log, and so the server.
            threading.Thread(target=process.stderr.read, daemon=True).start()
            yield psutil.Process(process.pid), int(address.split(":")[2].split()[0])
        finally:
            process.terminate()


def send_requests(requests: list[Request], port: int, client_count: int) -> Counter[int]:
    """Return the number of responses with each status code."""
    pending = iter(requests)

    def run_client(_: int) -> Counter[int]:
        statuses: Counter[int] = Counter()
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            for path, body in pending:
                connection.request("POST", path, body, {"Content-Type": "application/json"})
                response = connection.getresponse()
                response.read()
                statuses[response.status] += 1
        return statuses

    with ThreadPoolExecutor(client_count) as pool:
        return sum(pool.map(run_client, range(client_count)), Counter())


def build_request(path: str, question: str, context: str) -> Request:
    body = {"question": question, "context": context}
    return path, json.dumps({"inputs": body} if path == "/" else body).encode()


def measure_throughput(
    reader: quoth.Reader, pairs: list[Pair], port: int, client_count: int
) -> dict[str, object]:
    def run_http(batch: Sequence[Pair]) -> tuple[list[int], float]:
        requests = [build_request("/api/ask", *pair) for pair in batch]
        return time_call(lambda: list(send_requests(requests, port, client_count).elements()))

    runners = {"library": create_batch_runner(reader), "http": run_http}
    library, http = run_interleaved(runners, pairs, pairs[:client_count]).values()
    if set(http.results) != {200}:
        sys.exit(f"Some requests failed. Status counts: {Counter(http.results)}")
    return {
        "questions": len(pairs),
        "ask_many_per_second": round(library.throughput, 1),
        "http_per_second": round(http.throughput, 1),
        "rate_ratio": round(http.throughput / library.throughput, 3),
    }


def run_soak_test(
    pairs: list[Pair], server: psutil.Process, port: int, client_count: int
) -> dict[str, object]:
    """Every tenth request is malformed. The rest go to each route that takes JSON, most to /api/ask."""
    malformed, paths = cycle(MALFORMED_REQUESTS), cycle(["/", "/api/rank", *["/api/ask"] * 7])
    requests = [
        build_request(next(paths), *pair) if index % 10 else next(malformed)
        for index, pair in enumerate(pairs)
    ]
    statuses: Counter[int] = Counter()
    resident, private = [], []
    for part in range(10):
        statuses += send_requests(
            requests[part * len(pairs) // 10 : (part + 1) * len(pairs) // 10], port, client_count
        )
        memory = server.memory_info()
        resident.append(round(memory.rss / 1e6))
        # Excludes the memory-mapped weights, whose pages are loaded as new tokens occur.
        private.append(round((memory.rss - getattr(memory, "shared", 0)) / 1e6))
    memory_samples = {"resident": resident, "private": private}
    return {"requests": len(requests), "statuses": statuses, "mb_after_each_tenth": memory_samples}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("squad", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--questions", type=int, default=1000, help="for throughput")
    parser.add_argument("--requests", type=int, default=10_000, help="for the soak test")
    args = parser.parse_args()

    pairs = list_pairs(load_dataset(args.squad).examples)
    random.Random(0).shuffle(pairs)
    reader = quoth.Reader(args.model)
    results: dict[str, object] = {"model": reader.name, "cores": reader.threads, "clients": args.clients}
    with start_server(reader.name) as (server, port):
        results |= measure_throughput(reader, pairs[: args.questions], port, args.clients)
        results |= run_soak_test(list(islice(cycle(pairs), args.requests)), server, port, args.clients)
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
