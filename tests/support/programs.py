"""System programs that tests need, and waiting for what they do."""

import inspect
import os
import shutil
import time

import pytest


def require(*names):
    __tracebackhide__ = True
    if missing := [name for name in names if not shutil.which(name)]:
        unavailable(f"not found on PATH: {', '.join(missing)}")


def unavailable(reason):
    """Skip the test. In CI a skip would go unnoticed, so fail."""
    __tracebackhide__ = True
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason, allow_module_level=True)


def wait_for(condition, timeout=45):
    """Poll until the condition returns something truthy, and return that."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"still {value!r} after {timeout:g} s: {_describe(condition)}")
        time.sleep(0.02)
    return value


def _describe(condition):
    try:
        return inspect.getsource(condition).strip()
    except (OSError, TypeError):
        return repr(condition)
