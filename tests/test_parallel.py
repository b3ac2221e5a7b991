"""Jobs that are spread over forked processes."""

import os
import subprocess
import sys

from skillwarden.handlers.base.parallel import map_in_processes

KILLED_HALF_WAY = """
import os, signal
from skillwarden.handlers.base.parallel import map_in_processes
os.cpu_count = lambda: 2
for pid in map_in_processes(os.getpid, [()] * 100):
    if pid != os.getpid():
        os.kill(os.getpid(), signal.SIGKILL)
"""


def test_results_keep_their_order_and_nothing_needs_pickling(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    jobs = [(lambda number=number: number,) for number in range(100)]

    assert list(map_in_processes(lambda job: job(), jobs)) == list(range(100))


def test_the_processes_end_when_their_parent_is_killed():
    # The output stays open for as long as any of them lives.
    ended = subprocess.run([sys.executable, "-c", KILLED_HALF_WAY], capture_output=True, timeout=60)

    assert ended.returncode == -9, ended.stderr
