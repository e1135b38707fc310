"""A USB port of the guest, spoken to in QEMU's usbredir protocol.

Firmware thus runs on the host at full speed, while the guest sees a device on its xHCI controller.
"""

import select
import socket
import struct
import threading
import time
from collections import deque
from contextlib import suppress

from tests.lab.firmware import usb

HELLO, CONNECT, DISCONNECT, RESET, INTERFACE_INFO, ENDPOINT_INFO = range(6)
SET_CONFIGURATION, GET_CONFIGURATION, CONFIGURATION_STATUS = 6, 7, 8
START_RECEIVING, STOP_RECEIVING, RECEIVING_STATUS, CANCEL = 15, 16, 17, 21
CONTROL_PACKET, BULK_PACKET, INTERRUPT_PACKET = 100, 101, 103
SUCCESS, CANCELLED, STALL = 0, 1, 4
FULL_SPEED, NO_ENDPOINT = 1, 255
# Device version, packet sizes, 64-bit ids and long bulk transfers: xHCI needs the last three.
CAPABILITIES = 1 << 1 | 1 << 4 | 1 << 5 | 1 << 6
HEADER = struct.Struct("<IIQ")
CONTROL, BULK, INTERRUPT = (struct.Struct(shape) for shape in ("<4B3H", "<BBHIH", "<BBH"))
STEP_S = 0.001


class UsbPort:
    def __init__(self, name, line):
        self.name = name  # as the guest's sysfs has it
        self.device = None
        self.failure = None
        self._line = line
        self._lock = threading.Lock()
        self._receiving = False
        self._bulk_reads = deque()
        line.sendall(struct.pack("<III64sI", HELLO, 68, 0, b"rig lab", CAPABILITIES))
        self._receive(struct.unpack("<4xI4x", self._receive(12))[0])
        threading.Thread(target=self._serve, daemon=True).start()

    def plug(self, device):
        with self._lock:
            assert self.device is None, f"port {self.name} is taken"
            self.device, self._receiving = device, False
            self._bulk_reads.clear()
            device.power_on()
            self._describe(device.interfaces())
            ids = device.vendor_id, device.product_id, device.release
            self._send(CONNECT, 0, struct.pack("<B3x3H", FULL_SPEED, *ids))

    def unplug(self):
        with self._lock:
            self.device.power_off()
            self.device = None
            self._send(DISCONNECT, 0, b"")

    def _describe(self, interfaces):
        columns = zip(*((n, *face.kind) for n, face in enumerate(interfaces)), strict=True)
        table = b"".join(bytes(column).ljust(32, b"\0") for column in columns)
        self._send(INTERFACE_INFO, 0, struct.pack("<I", len(interfaces)) + table)
        kinds, intervals, owners = bytearray([NO_ENDPOINT] * 32), bytearray(32), bytearray(32)
        kinds[0] = kinds[16] = usb.CONTROL
        for number, interface in enumerate(interfaces):
            for address, kind, interval_ms in interface.endpoints:
                index = (address & 0x80) >> 3 | address & 0x0F
                kinds[index], intervals[index], owners[index] = kind, interval_ms, number
        sizes = struct.pack("<H", usb.PACKET_BYTES) * 32
        self._send(ENDPOINT_INFO, 0, kinds + intervals + owners + sizes)

    def _send(self, kind, number, body):
        self._line.sendall(HEADER.pack(kind, len(body), number) + body)

    def _receive(self, length):
        data = self._line.recv(length, socket.MSG_WAITALL) if length else b""
        if len(data) < length:
            raise ConnectionError("QEMU has gone")
        return data

    def _serve(self):
        with self._line, suppress(ConnectionError):
            while True:
                readable = select.select([self._line], [], [], STEP_S if self.device else 0.05)[0]
                with self._lock:
                    try:
                        self._step(readable)
                    except ConnectionError:
                        raise
                    except Exception as error:  # Fails the test in hand, and spares the next.
                        self.failure = error

    def _step(self, readable):
        if readable:
            kind, length, number = HEADER.unpack(self._receive(HEADER.size))
            body = self._receive(length)
        if device := self.device:
            device.advance(time.monotonic())
            if readable:
                self._handle(device, kind, number, body)
            while self._receiving and (report := device.next_report()):
                head = INTERRUPT.pack(usb.HID_IN, SUCCESS, len(report))
                self._send(INTERRUPT_PACKET, 0, head + report)
            while self._bulk_reads and (data := device.next_serial_packet()):
                head = BULK.pack(usb.SERIAL_IN, SUCCESS, len(data), 0, 0)
                self._send(BULK_PACKET, self._bulk_reads.popleft(), head + data)

    def _handle(self, device, kind, number, body):
        if kind == CONTROL_PACKET:
            self._control(device, number, body)
        elif kind == INTERRUPT_PACKET:
            device.on_output(body[INTERRUPT.size :])
            self._send(kind, number, body[: INTERRUPT.size])
        elif kind == BULK_PACKET and body[0] == usb.SERIAL_IN:
            self._bulk_reads.append(number)
        elif kind == BULK_PACKET:
            device.on_serial(body[BULK.size :])
            self._send(kind, number, body[: BULK.size])
        elif kind == CANCEL and number in self._bulk_reads:
            self._bulk_reads.remove(number)
            self._send(BULK_PACKET, number, BULK.pack(usb.SERIAL_IN, CANCELLED, 0, 0, 0))
        elif kind in (SET_CONFIGURATION, GET_CONFIGURATION):
            self._send(CONFIGURATION_STATUS, number, bytes([SUCCESS, 1]))
        elif kind in (START_RECEIVING, STOP_RECEIVING):
            if body[0] == usb.HID_IN:
                self._receiving = kind == START_RECEIVING
            self._send(RECEIVING_STATUS, number, bytes([SUCCESS, body[0]]))

    def _control(self, device, number, body):
        endpoint, request, request_type, _, value, index, length = CONTROL.unpack_from(body)
        answer = device.control(request_type, request, value, body[CONTROL.size :])
        data = (answer or b"")[:length]
        if request_type & 0x80:
            length = len(data)
        status = STALL if answer is None else SUCCESS
        head = CONTROL.pack(endpoint, request, request_type, status, value, index, length)
        self._send(CONTROL_PACKET, number, head + data)
