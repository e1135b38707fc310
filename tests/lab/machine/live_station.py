"""A drive's devices without its car, ticking in the guest. It starts far faster than a drive."""

import os
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from functools import partial
from multiprocessing import get_context

from calibration.hardware.live_rig import LiveRig
from drivers.clock import RealClock
from drivers.safety.force_loop import Force, ForceLoop
from drivers.safety.guardian_link import GuardianLink, start_guardian
from rig.loop.arming import Arming
from rig.racing.drive_request import DriveRequest
from rig.supervisor.launch import make_plan
from tests.lab.machine import agent

TICK_S = 0.01


class LiveStation:
    """Once armed, it asks for `torque_nm`."""

    def __init__(self, config_home, torque_nm=1.0, **request):
        os.environ["XDG_CONFIG_HOME"] = config_home
        plan, self.told = make_plan(DriveRequest(**request))
        self._guardian, line = start_guardian()
        self._link = GuardianLink(line)
        self._station = LiveRig(plan.rigs[0], self._link, self._tell)
        self._torque_nm, self._told_s = torque_nm, time.monotonic()
        self._lock = threading.Lock()
        self._running, self._error = True, None
        self._thread = threading.Thread(target=self._run)
        try:
            self._station.open(RealClock())
        except Exception:
            self.close()
            raise
        self._thread.start()

    def state(self):
        if self._error:
            raise self._error
        with self._lock:
            station, gate = self._station, self._station.gate
            return asdict(station.mapper.inputs) | {
                "gate": gate.state.value if gate else None,
                "cause": gate.cause if gate else "",
                "waiting_for": gate.waiting_for if gate else "",
                "polarity": gate.polarity if gate else None,
                "missing": station.missing,
                "actions": station.mapper.take_actions(),
                "told": "\n".join(self.told),
                "told_ago_s": time.monotonic() - self._told_s,
            }

    def has_heard(self, pedal):
        with self._lock:
            return self._station.raw(pedal) != 0

    def tell_gate(self, command):
        with self._lock:
            getattr(self._station.gate, command)()

    def show_revs(self, share_of_redline):
        self._station.show_revs(share_of_redline)

    def close(self):
        self._running = False
        if self._thread.is_alive():
            self._thread.join()
        self._station.close()
        self._link.close()
        self._guardian.wait()
        return "\n".join(self.told)

    def force(self, now_ns, rim):
        return Force(now_ns, self._torque_nm)

    def _tell(self, line):
        self.told.append(line)
        self._told_s = time.monotonic()

    def _tick_force(self):
        station, inputs = self._station, self._station.mapper.inputs
        if station.gate:
            Arming(station, False, print).enforce()
            loop = ForceLoop(station.gate, self)
            loop.tick(time.monotonic_ns(), inputs.steer_rad, inputs.steer_time_ns)

    def _run(self):
        try:
            while self._running:
                with self._lock:
                    self._station.poll(time.monotonic_ns())
                    self.told += self._station.mapper.take_warnings()
                    self._tick_force()
                time.sleep(TICK_S)
        except Exception as error:
            self._error = error


class UsersStation:
    """A LiveStation in a process that belongs to an ordinary user."""

    def __init__(self, uid, config_home, **request):
        self._child = ProcessPoolExecutor(1, get_context("fork"), _become, (uid,))
        self._handle = self._call(agent.create, LiveStation, config_home, **request)

    def __getattr__(self, name):
        return partial(self._call, agent.invoke, self._handle, name)

    def close(self):
        with self._child:
            return self._call(agent.invoke, self._handle, "close")

    def _call(self, *arguments, **options):
        return self._child.submit(*arguments, **options).result(timeout=200)


def _become(uid):
    os.setgroups([])
    os.setgid(uid)
    os.setuid(uid)
