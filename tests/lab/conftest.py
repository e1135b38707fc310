"""One guest serves every lab test of a run. Each test gets empty ports and its own folders."""

import gc
import itertools
import os
from contextlib import suppress

import pytest

from tests.lab.bench import Bench, repeats
from tests.lab.machine import image
from tests.lab.machine.guest import boot
from tests.lab.machine.warm import warm_caches
from tests.lab.udev import Udev

NICENESS = -10
_test_numbers = itertools.count()


def pytest_terminal_summary(terminalreporter):
    ran = [*terminalreporter.stats.get("passed", ()), *terminalreporter.stats.get("failed", ())]
    if any("lab" in report.keywords and "tests/lab/" in report.nodeid for report in ran):
        for line in (f"Lab trials repeated after a stall of the host: {len(repeats)}", *repeats):
            terminalreporter.write_line(line)


@pytest.fixture(scope="session")
def guest(tmp_path_factory):
    # QEMU and the firmware's threads inherit this, and so suffer less from a busy host.
    niceness = os.getpriority(os.PRIO_PROCESS, 0)
    try:
        kernel, environment = image.prepare(), warm_caches()
        with suppress(PermissionError):
            os.setpriority(os.PRIO_PROCESS, 0, min(niceness, NICENESS))
        try:
            guest = boot(kernel, tmp_path_factory.mktemp("guest"), environment)
        finally:
            os.setpriority(os.PRIO_PROCESS, 0, niceness)
    except image.LabUnavailable as reason:
        in_ci = os.environ.get("CI", "").lower() in ("true", "1")
        (pytest.fail if in_ci else pytest.skip)(f"the kernel lab cannot run: {reason}")
    gc.freeze()  # A full collection would stop the firmware for longer than a lease.
    yield guest
    guest.close()
    gc.unfreeze()


@pytest.fixture
def bench(guest):
    bench = Bench(guest, f"/run/test-{next(_test_numbers)}")
    yield bench
    bench.clear()


@pytest.fixture
def udev(bench):
    udev = Udev(bench)
    yield udev
    udev.stop()
