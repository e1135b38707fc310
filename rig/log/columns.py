"""Names for the parts of a channel that has several, for wherever a value needs one of its own."""

WHEELS = ("fl", "fr", "rl", "rr")


def column_names(name: str, meaning: str, width: int) -> list[str]:
    if width == 1:
        return [name]
    if width == 4 and "w, x, y, z" in meaning:
        parts = list("wxyz")
    elif width == 3 and "x, y, z" in meaning:
        parts = list("xyz")
    elif width == len(WHEELS) and not name.startswith("raw_"):
        parts = list(WHEELS)
    else:
        parts = [str(part) for part in range(width)]
    return [f"{name}_{part}" for part in parts]
