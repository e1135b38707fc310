"""Runs in the guest, and carries out the host's calls one at a time."""

import os
import pickle
import traceback
from pathlib import Path

# Above the programs under test, so that a signal is sent when the host asks for it.
PRIORITY = 90

held = []


def create(factory, *arguments, **options):
    held.append(factory(*arguments, **options))
    return len(held) - 1


def invoke(handle, name, *arguments, **options):
    member = getattr(held[handle], name)
    return member(*arguments, **options) if callable(member) else member


def serve():
    os.sched_setscheduler(0, os.SCHED_FIFO | os.SCHED_RESET_ON_FORK, os.sched_param(PRIORITY))
    port = next(Path("/dev").glob("vport*")).open("r+b", buffering=0)
    requests, replies = (os.fdopen(os.dup(port.fileno()), mode) for mode in ("rb", "wb"))
    while True:
        request = pickle.load(requests)
        try:
            function, arguments, options = pickle.loads(request)
            reply = pickle.dumps((function(*arguments, **options), None))
        except Exception as error:
            error.add_note(f"In the guest:\n{traceback.format_exc()}")
            reply = pickle.dumps((None, error))
        replies.write(reply)
        replies.flush()
