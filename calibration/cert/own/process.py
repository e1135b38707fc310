"""The process in which one own check runs."""

import hashlib
import os
import runpy
import select
import signal
import socket
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path

import msgspec

from calibration.cert.own.context import CheckContext
from calibration.cert.own.messages import LONGEST_MESSAGE_BYTES, Finished, Order


def main() -> None:
    line = socket.socket(fileno=int(sys.argv[1]))
    threading.Thread(target=_end_with_the_bench, args=[line], daemon=True).start()
    order = msgspec.json.decode(line.recv(LONGEST_MESSAGE_BYTES), type=Order)
    try:
        trouble = _run(line, order)
    except Exception as error:
        trouble = _in_words(error, order.check.file)
    with suppress(OSError):
        line.send(msgspec.json.encode(Finished(trouble.encode(errors="replace").decode()[:1000])))


def _run(line: socket.socket, order: Order) -> str:
    check, path = order.check, Path(order.check.file)
    if hashlib.sha256(path.read_bytes()).hexdigest() != check.sha256:
        return f"{path.name} has changed since the plan was read. Start again"
    sys.path.insert(0, str(path.parent))
    function = runpy.run_path(check.file).get(check.function)
    if not callable(function):
        return f"{path.name} has no function {check.function}. Name one with `function` in the plan"
    function(CheckContext(line, order))
    return ""


def _in_words(error: Exception, file: str) -> str:
    own = [one for one in traceback.extract_tb(error.__traceback__) if one.filename == file]
    place = f"{Path(file).name}, line {own[-1].lineno}" if own else Path(file).name
    return f"{place}: {type(error).__name__}: {error}"


def _end_with_the_bench(line: socket.socket) -> None:
    """A check that hangs must not outlive a bench that was killed."""
    watch = select.poll()
    watch.register(line, select.POLLRDHUP)
    watch.poll()
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main()
