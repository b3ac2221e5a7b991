"""A suite's runs are scored side by side."""

import runpy
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

REPORT = "# Report\n\n## MISSING_DOC\n\n- `a.py`: undocumented\n\n| a | b |\n|---|---|\n| 1 | 2 |\n"
THREADS = 4


@pytest.fixture
def eager_thread_switches():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(before)


@pytest.mark.usefixtures("eager_thread_switches")
@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
def test_the_first_reports_of_a_process_read_the_same_on_every_thread():
    module = "skillwarden.handlers.suites.findings.outline"
    together = threading.Barrier(THREADS)

    def read(outline):
        together.wait()
        return outline(REPORT)

    with ThreadPoolExecutor(THREADS) as pool:
        for _ in range(200):
            # Loaded afresh, as only a first use can race.
            outline = runpy.run_module(module)["outline"]
            assert list(pool.map(read, [outline] * THREADS)) == [outline(REPORT)] * THREADS
