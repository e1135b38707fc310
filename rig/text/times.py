"""Times as a driver reads them."""


def format_time(time_s: float) -> str:
    minutes, milliseconds = divmod(round(time_s * 1000), 60_000)
    return f"{minutes}:{milliseconds / 1000:06.3f}"
