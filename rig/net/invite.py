"""An invite: where a server is, how to know it, and the secret that lets a driver in."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from drivers.atomic_file import replaced
from sim.formats.text import FileError, read_text, typed_path

FORMAT_VERSION = 1
SUFFIX = ".invite"
SECRET_BYTES = 16
_START = re.compile(r"\brig([0-9]{1,4})://", re.IGNORECASE)
_ADDRESS = r"(?:\[(?P<ipv6>[0-9a-f:.]{2,45})\]|(?P<host>[a-z0-9._-]{1,253})):(?P<port>[0-9]{1,5})"
_REST = re.compile(
    _ADDRESS + r"/(?P<fingerprint>[0-9a-f]{64})/(?P<secret>[0-9a-f]{32})", re.IGNORECASE | re.ASCII
)


@dataclass(frozen=True)
class Invite:
    host: str
    port: int
    fingerprint: bytes  # SHA-256 of the server's certificate
    secret: bytes = field(repr=False)

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def text(self) -> str:
        return f"rig{FORMAT_VERSION}://{self.address}/{self.fingerprint.hex()}/{self.secret.hex()}"

    def save(self, path: Path) -> None:
        if path.exists() and not (path.is_file() and _may_be_replaced(path)):
            raise FileError(f"{path} exists and holds no invite. Name another file for it.")
        with replaced(path, 0o600) as draft:
            draft.write_text(f"{self.text}\n")


def _may_be_replaced(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4096).decode(errors="replace")
    return not start.strip() or _START.search(start) is not None


def invites_folder() -> Path:
    """The menus offer every invite that is in it."""
    return platformdirs.user_config_path("rig") / "invites"


def split_address(text: str) -> tuple[str, int] | None:
    found = re.fullmatch(_ADDRESS, text.strip(), re.IGNORECASE | re.ASCII)
    if not found or int(found["port"]) > 0xFFFF:
        return None
    return found["ipv6"] or found["host"], int(found["port"])


def load_invite(text_or_path: str | Path) -> Invite:
    """No error repeats what it was given, which may hold a secret."""
    text = str(text_or_path)
    if "://" in text or re.search(r"[0-9a-f]{64}/", text, re.IGNORECASE):
        return parse_invite(text, "The invite")
    path = typed_path(text)
    return parse_invite(read_text(path), str(path))


def parse_invite(text: str, source: str) -> Invite:
    """It may have come in a message, among other words or broken over lines."""
    starts = list(_START.finditer(text))
    if len(starts) != 1:
        cause = "holds more than one invite" if starts else "holds nothing that begins with rig1://"
        raise FileError(f"{source} {cause}. Give the one line that `rig serve` wrote.")
    if (version := int(starts[0][1])) != FORMAT_VERSION:
        raise FileError(
            f"{source} is in format {version}, which this rig cannot read. Upgrade rig."
        )
    found = _REST.match("".join(text[starts[0].end() :][:2000].split()))
    if not found or not 0 < int(found["port"]) <= 0xFFFF:
        raise FileError(
            f"{source} is cut short or altered. It goes rig1://HOST:PORT/, then 64 digits and "
            "letters, a slash and 32 more. Ask for it again."
        )
    return Invite(
        (found["ipv6"] or found["host"]).lower(),
        int(found["port"]),
        bytes.fromhex(found["fingerprint"]),
        bytes.fromhex(found["secret"]),
    )


def saved_invites() -> list[Path]:
    paths = (path for path in invites_folder().glob("[!.]*") if str(path).isprintable())
    return sorted(paths, key=lambda path: path.name.casefold())


def remember_invite(invite: Invite) -> None:
    """Keep it for the menus, unless it is there. It replaces an older one to the same server."""
    for path in saved_invites():
        with suppress(FileError):
            if load_invite(path) == invite:
                return
    name = f"{invite.host[:60]} {invite.fingerprint[:2].hex()}{SUFFIX}"
    with suppress(OSError, FileError):  # The race matters more.
        invite.save(invites_folder() / name)
