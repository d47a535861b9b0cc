"""The latency of each request that the viewer sends to display the middle of a document.

python benchmarks/viewer.py LONG.pdf LONG.txt
"""

import argparse
import json
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from measurement import time_call
from server import start_server

REPEAT_COUNT = 9


def fetch_body(connection: HTTPConnection, path: str) -> bytes:
    connection.request("GET", path)
    response = connection.getresponse()
    body = response.read()
    if response.status != 200:
        raise SystemExit(f"GET {path} failed: {body.decode()}")
    return body


def measure_document(connection: HTTPConnection, document_id: str) -> dict[str, float]:
    url = f"/api/viewer/{document_id}"
    outline = json.loads(fetch_body(connection, url))
    boundaries, page_count = [*outline["chunk_starts"], outline["length"]], len(outline["page_starts"])
    start, end = boundaries[len(boundaries) // 2 - 1 :][:2]
    paths = {"outline": url, "blocks": f"{url}/blocks?start={start}&end={end}"}
    if page_count:
        page_url = f"{url}/pages/{page_count // 2 + 1}"
        paths |= {"words": f"{page_url}/words", "image": f"{page_url}/image?width=1200"}
    results = {"characters": outline["length"], "pages": page_count}
    for name, path in paths.items():
        seconds = [time_call(lambda path=path: fetch_body(connection, path))[1] for _ in range(REPEAT_COUNT)]
        results[f"{name}_median_ms"] = round(1000 * median(seconds), 1)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", type=Path, nargs="+")
    with start_server("compact", *parser.parse_args().paths) as (_, port):
        connection = HTTPConnection("127.0.0.1", port)
        served = json.loads(fetch_body(connection, "/api/documents?limit=1000"))
        documents = zip(served["documents"], served["document_ids"], strict=True)
        print(json.dumps({source: measure_document(connection, key) for source, key in documents}, indent=2))


if __name__ == "__main__":
    main()
