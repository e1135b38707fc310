"""What a maker's own cert check is given. It lives with cert, whose process hands it over."""

from calibration.cert.own.context import CheckContext

__all__ = ["CheckContext"]
