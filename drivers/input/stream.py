"""Learning whether a device repeats its reports, so that its silence means something."""

# Estimates: a device that streams does so at 100 Hz or more, and the limit leaves it much room.
SILENCE_LIMIT_NS = 200_000_000
PROOF_NS = 2_000_000_000


class StreamWatch:
    """Only a report that is sent again unchanged proves anything: noise can stop at an end stop."""

    def __init__(self) -> None:
        self.streaming: bool | None = None  # as in InputDevice
        self._heard_ns = self._steady_since_ns = 0
        self._proof_ns = PROOF_NS
        self._newest: dict[int, bytes] = {}

    def hear(self, now_ns: int, report_id: int, report: bytes) -> None:
        if self.streaming is False:  # It may be one that dozes, a while after its last change.
            self.streaming, self._proof_ns = None, 4 * self._proof_ns
        if report != self._newest.get(report_id) or now_ns - self._heard_ns > SILENCE_LIMIT_NS // 2:
            self._steady_since_ns = now_ns
        elif now_ns - self._steady_since_ns >= self._proof_ns:
            self.streaming = True
        self._newest[report_id], self._heard_ns = report, now_ns

    def check(self, now_ns: int) -> None:
        """Call it once all that was waiting has been heard."""
        if self.streaming and now_ns - self._heard_ns > SILENCE_LIMIT_NS:
            self.streaming = False
