"""A real Dask scheduler and two workers on loopback, each in a folder of its own."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

_LOCAL = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


class DaskCluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self._folder = folder

    def start(self):
        distributed = pytest.importorskip("distributed")
        self.scheduler = self.launch(
            "scheduler", "dask", "scheduler", "--port=0", "--scheduler-file=at.json", *_LOCAL
        )
        contact, deadline = self._folder / "scheduler" / "at.json", time.monotonic() + 120
        while not (contact.exists() and contact.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        self.address = json.loads(contact.read_text())["address"]
        worker = ["dask", "worker", self.address, "--nthreads=1", "--no-nanny", *_LOCAL]
        self.workers = [self.launch(name, *worker) for name in ("first", "second")]
        self.client = self.enter_context(distributed.Client(self.address, set_as_default=False))
        self.client.wait_for_workers(2, timeout=120)

    def launch(self, folder, *command, **options):
        (self._folder / folder).mkdir(exist_ok=True)
        process = subprocess.Popen(
            [sys.executable, "-m", *map(str, command)],
            cwd=self._folder / folder,
            env={**os.environ, "DASK_TEMPORARY_DIRECTORY": str(self._folder / folder)},
            **options,
        )
        self.enter_context(process)
        self.callback(process.kill)
        return process
