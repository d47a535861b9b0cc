"""The real `quoth serve` on a free loopback port, and a plain client for it."""

import json
import os
import re
import subprocess
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection

from helpers import QUOTH, ROOT

JSON_HEADERS = {"Content-Type": "application/json"}


@dataclass
class ServerProcess:
    process: subprocess.Popen
    port: int
    startup_log: str

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def read_log_line(self):
        return self.process.stderr.readline()

    def discard_log(self):
        """A full pipe would block the server."""
        threading.Thread(target=self.process.stderr.read, daemon=True).start()

    def connect(self):
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=120))

    def send(self, method, path, body=None, headers=None):
        with self.connect() as connection:
            connection.request(method, path, body, headers or {})
            return read_response(connection)

    def post(self, path, body, headers=None):
        return self.send("POST", path, json.dumps(body), JSON_HEADERS | (headers or {}))

    def store_upload(self, name, data):
        return self.upload([(name, data)], path="/api/uploads", file_field="file")

    def upload(self, files, path="/api/ask-files", file_field="files", **fields):
        parts = [(f'name="{name}"', str(value).encode()) for name, value in fields.items()]
        parts += [(f'name="{file_field}"; filename="{name}"', data) for name, data in files]
        body = b"".join(
            f"--boundary\r\nContent-Disposition: form-data; {names}\r\n\r\n".encode() + data + b"\r\n"
            for names, data in parts
        )
        headers = {"Content-Type": "multipart/form-data; boundary=boundary"}
        return self.send("POST", path, body + b"--boundary--\r\n", headers)

    @contextmanager
    def admit_request(self, path, body):
        """Yield a connection whose request has a queue slot, and a function that sends its body."""
        data = json.dumps(body).encode()
        with self.connect() as connection:
            headers = JSON_HEADERS | {"Content-Length": str(len(data)), "Expect": "100-continue"}
            connection.request("POST", path, headers=headers)
            assert b"100 Continue" in connection.sock.recv(100)
            yield connection, lambda: connection.send(data)


def read_response(connection):
    response = connection.getresponse()
    return response.status, json.loads(response.read())


@contextmanager
def start_server(*args, env=None, program=QUOTH, subcommand="serve"):
    command = [*program, subcommand, "--port", "0", *map(str, args)]
    env = os.environ | (env or {})
    with subprocess.Popen(command, cwd=ROOT, env=env, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            startup_log = ""
            for line in process.stderr:
                startup_log += line
                if address := re.search(r"http://127\.0\.0\.1:(\d+)", line):
                    break
            else:
                raise AssertionError(startup_log)
            yield ServerProcess(process, int(address[1]), startup_log)
        finally:
            process.kill()
