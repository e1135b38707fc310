"""The installed release."""

from importlib import metadata


def version() -> str:
    try:
        return metadata.version("hil-rig")
    except metadata.PackageNotFoundError:
        return "unreleased"
