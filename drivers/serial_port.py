"""A serial port whose reads and writes never wait."""

import contextlib
import errno
import os
import select
import termios

import serial

from drivers.device import DeviceError, DeviceGone

BAUD = 115200
MAX_READ_BYTES = 1024  # bounds one poll's work; at 480 Hz it is 40 times what the baud rate gives


class Port:
    """pyserial opens, locks and configures the port. Its own reads and writes may wait or spin."""

    def __init__(self, node: str, baud: int = BAUD) -> None:
        self._node = node
        try:
            self._serial = serial.Serial(node, baud, timeout=0, exclusive=True)
        except (OSError, ValueError, termios.error) as error:
            raise _explain_refusal(node, error) from None
        self._descriptor = self._serial.fileno()
        os.set_blocking(self._descriptor, False)
        self._readiness = select.poll()
        self._readiness.register(self._descriptor, select.POLLIN)
        self._unsent = b""

    def read(self) -> bytes:
        """Return what has arrived, up to MAX_READ_BYTES."""
        self._flush()
        if not self._readiness.poll(0):
            return b""
        try:
            data = os.read(self._descriptor, MAX_READ_BYTES)
        except BlockingIOError:
            return b""
        except OSError:
            raise self._gone() from None
        if not data:  # ready, yet empty: the line has hung up
            raise self._gone()
        return data

    def send(self, frame: bytes) -> bool:
        """Send a whole frame, or return False and send none of it while the last is stuck."""
        self._flush()
        if self._unsent:
            return False
        self._unsent = frame
        self._flush()
        return True

    def close(self) -> None:
        if self._serial.is_open:
            # The kernel would wait 30 s for a stalled device to take what is still queued.
            with contextlib.suppress(OSError, termios.error):
                if self._unsent or self._serial.out_waiting:
                    self._serial.reset_output_buffer()
            self._serial.close()

    def _flush(self) -> None:
        if not self._serial.is_open:  # its descriptor's number may be another file's by now
            raise DeviceGone(f"{self._node} is closed.")
        if not self._unsent:
            return
        try:
            self._unsent = self._unsent[os.write(self._descriptor, self._unsent) :]
        except BlockingIOError:
            return
        except OSError:
            raise self._gone() from None

    def _gone(self) -> DeviceGone:
        return DeviceGone(f"{self._node} was unplugged.")


def _explain_refusal(node: str, error: Exception) -> DeviceError:
    number = getattr(error, "errno", None)
    if number in (errno.ENOENT, errno.ENODEV, errno.ENXIO):
        return DeviceGone(f"{node} does not exist. Plug the device in, or see /dev/serial/by-id.")
    if number in (errno.EACCES, errno.EPERM):
        return DeviceError(
            f"No permission to open {node}. Join the group that owns it (often dialout)."
        )
    if number in (errno.EAGAIN, errno.EBUSY):
        return DeviceError(f"Another program holds {node}. Close that program.")
    return DeviceError(f"{node} is not a serial port. Name one such as /dev/ttyACM0.")
