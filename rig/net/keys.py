"""Who is who: a server's certificate and secret, a driver's key, and the proofs made of them."""

import datetime
import fcntl
import hashlib
import hmac
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
import platformdirs
from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding
from msgspec.structs import replace

from drivers.atomic_file import replaced
from rig.errors import UsageError
from rig.net.invite import SECRET_BYTES
from rig.net.messages import Bytes32, Hello, name_trouble
from sim.formats.text import FileError, read_text

FORMAT_VERSION = 1
Saved = TypeVar("Saved", bound=msgspec.Struct)


class _KeyFile(msgspec.Struct, frozen=True, kw_only=True):
    version: int = FORMAT_VERSION
    private_key: Bytes32

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"

    @property
    def signer(self) -> Ed25519PrivateKey:
        return Ed25519PrivateKey.from_private_bytes(self.private_key)

    @property
    def public_key(self) -> bytes:
        return self.signer.public_key().public_bytes_raw()


class ServerKey(_KeyFile, frozen=True, kw_only=True):
    certificate: bytes  # DER
    secret: Annotated[bytes, msgspec.Meta(min_length=SECRET_BYTES, max_length=SECRET_BYTES)]

    def __post_init__(self) -> None:
        if key_in(self.certificate) != self.public_key:
            raise ValueError("its certificate is not for its key")

    @property
    def fingerprint(self) -> bytes:
        return hashlib.sha256(self.certificate).digest()


class DriverKey(_KeyFile, frozen=True, kw_only=True):
    name: str

    def __post_init__(self) -> None:
        if trouble := name_trouble(self.name):
            raise ValueError(trouble)

    def hello(self, nonce: bytes, fingerprint: bytes, secret: bytes, spectates: bool) -> Hello:
        claim = _claim(nonce, fingerprint, self.public_key)
        signature, invited = self.signer.sign(claim), hmac.digest(secret, claim, "sha256")
        return Hello(self.name, self.public_key, signature, invited, spectates)


def _claim(nonce: bytes, fingerprint: bytes, key: bytes) -> bytes:
    """It names the server, so that one server cannot pass a driver's proof on to another."""
    return b"rig driver\0" + nonce + fingerprint + key


def hello_trouble(hello: Hello, nonce: bytes, server: ServerKey) -> str:
    """Return why a driver is not to be let in, if there is a reason."""
    claim = _claim(nonce, server.fingerprint, hello.key)
    if not hmac.compare_digest(hello.invited, hmac.digest(server.secret, claim, "sha256")):
        return "the invite's secret is wrong. Ask the host for a new invite"
    if not is_signed(hello.key, hello.signature, claim):
        return "the driver's key did not sign for this connection"
    return name_trouble(hello.name)


def is_signed(public_key: bytes, signature: bytes, data: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(public_key).verify(signature, data)
    except (InvalidSignature, ValueError):
        return False
    return True


def key_in(certificate: bytes) -> bytes:
    """Return a certificate's public key, or nothing if it is no certificate of ours."""
    try:
        key = x509.load_der_x509_certificate(certificate).public_key()
    except Exception:  # The parser has several kinds of its own.
        return b""
    return key.public_bytes_raw() if isinstance(key, Ed25519PublicKey) else b""


def new_server_key() -> ServerKey:
    signer, name = Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=rig server")
    # It is known by its fingerprint, so its dates mean nothing.
    builder = (
        x509.CertificateBuilder()
        .not_valid_before(datetime.datetime(2020, 1, 1))
        .not_valid_after(datetime.datetime(9999, 12, 31))
        .issuer_name(name)
        .subject_name(name)
        .public_key(signer.public_key())
        .serial_number(x509.random_serial_number())
    )
    return ServerKey(
        private_key=signer.private_bytes_raw(),
        certificate=builder.sign(signer, None).public_bytes(Encoding.DER),
        secret=secrets.token_bytes(SECRET_BYTES),
    )


def new_driver_key(name: str | None = None) -> DriverKey:
    """Without a name it has a made-up one: a login name is nobody else's business."""
    return DriverKey(
        private_key=secrets.token_bytes(32), name=name or f"Driver {secrets.randbelow(900) + 100}"
    )


def server_key(folder: Path, new_secret: bool = False) -> ServerKey:
    """The key lasts from one run to the next, and so do the invites and the receipts' worth."""
    path = folder / "server-key.json"
    saved = read_key(path, ServerKey) if path.exists() else None
    if saved and not new_secret:
        return saved
    key = replace(saved, secret=secrets.token_bytes(SECRET_BYTES)) if saved else new_server_key()
    _save(path, key)
    return key


@contextmanager
def driver_key(name: str | None) -> Iterator[DriverKey]:
    """Yield the user's key, with that name kept for next time.

    A second command at the same time gets a second key, or it would take the first one's seat.
    """
    if name is not None and (trouble := name_trouble(name)):
        raise UsageError(f"--name: {trouble}.")
    folder = platformdirs.user_config_path("rig") / "driver-keys"
    folder.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        with (folder / f".{number}.lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            path = folder / f"{number}.json"
            saved = read_key(path, DriverKey) if path.exists() else None
            key = replace(saved, name=name or saved.name) if saved else new_driver_key(name)
            if key != saved:
                _save(path, key)
            yield key
            return


class _Versioned(msgspec.Struct):
    version: int


def read_versioned(text: str | bytes, kind: type[Saved], newest: int) -> Saved:
    """Decode a JSON file. Raise ValueError, which names a newer format before anything else."""
    try:
        if not 1 <= (version := msgspec.json.decode(text, type=_Versioned).version) <= newest:
            raise ValueError(f"it is in format {version}, and this rig reads up to {newest}")
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None


def read_key(path: Path, kind: type[Saved]) -> Saved:
    try:
        return read_versioned(read_text(path), kind, FORMAT_VERSION)
    except FileError:
        raise
    except ValueError as error:
        raise FileError(
            f"{path}: not a key that this rig can read ({error}). Upgrade rig or restore the file. "
            "Deleting it makes a new key, which nobody will know."
        ) from None


def _save(path: Path, key: _KeyFile) -> None:
    with replaced(path, 0o600) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(key)) + b"\n")
