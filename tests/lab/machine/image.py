"""Debian's stock kernel, unpacked into the cache. Nothing is installed on the host."""

import fcntl
import hashlib
import lzma
import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

from platformdirs import user_cache_path

SERIES = os.environ.get("RIG_LAB_KERNEL", "6.12")
CACHE = user_cache_path("rig-lab")
INIT = Path(__file__).with_name("init.sh")
BOOT_MODULES = ["virtio_pci", "virtio_console", "9pnet_virtio", "9p", "overlay", "qemu_fw_cfg"]
TOOLS = {"qemu-system-x86_64": "qemu-system-x86", "depmod": "kmod", "udevadm": "udev"}
PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"


class LabUnavailable(Exception):
    """This machine cannot run the lab. The message says why."""


def prepare():
    """Return the folder that holds vmlinuz, initrd and lib/modules, building it on first use."""
    _check_host()
    recipe = hashlib.sha256(INIT.read_bytes() + repr(BOOT_MODULES).encode()).hexdigest()[:12]
    CACHE.mkdir(parents=True, exist_ok=True)
    image = CACHE / f"{SERIES}-{recipe}"
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not image.exists():
            partial = CACHE / "partial"
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            _build(partial)
            partial.rename(image)
    return image


def _check_host():
    if platform.machine() != "x86_64":
        raise LabUnavailable("the guest runs the host's own programs, so the host must be x86-64")
    if not shutil.which("apt-get"):
        raise LabUnavailable("the kernel comes from Debian's archive, and there is no apt here")
    missing = [package for tool, package in TOOLS.items() if not shutil.which(tool, path=PATH)]
    if missing:
        raise LabUnavailable(f"install these packages: {' '.join(missing)}")


def _run(*command, **options):
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PATH": PATH}, **options)
    if done.returncode:
        raise LabUnavailable(f"{command[0]} failed: {done.stderr.decode().strip()[-400:]}")
    return done.stdout


def _download(folder):
    """Fetch the newest kernel of the series, and return its release."""
    pattern = rf"^linux-image-({re.escape(SERIES)}\.\d+(?:-\d+|\+[a-z0-9.+]+)-amd64)$"

    def attempt(*options):
        names = _run("apt-cache", *options, "pkgnames", f"linux-image-{SERIES}.").decode()
        releases = re.findall(pattern, names, re.MULTILINE)
        if not releases:
            raise LabUnavailable(f"apt offers no Debian {SERIES} kernel, as Debian 12 and 13 do")
        release = max(releases, key=lambda name: [int(n) for n in re.findall(r"\d+", name)])
        _run(
            "apt-get", *options, "download", f"linux-image-{release}", "busybox-static", cwd=folder
        )
        return release

    try:
        return attempt()
    except LabUnavailable:
        # The system's package lists are absent or stale. Lists of our own need no privilege.
        (folder / "lists/partial").mkdir(parents=True)
        private = ["-o", f"Dir::State::Lists={folder}/lists", "-o", f"Dir::Cache={folder}"]
        _run("apt-get", *private, "update")
        return attempt(*private)


def _build(image):
    work = image / "work"
    root, initrd = work / "root", work / "initrd"
    for folder in (initrd / "bin", initrd / "modules", image / "lib"):
        folder.mkdir(parents=True)
    release = _download(work)
    for package in work.glob("*.deb"):
        _run("dpkg", "-x", package, root)
    (root / f"boot/vmlinuz-{release}").rename(image / "vmlinuz")
    next(root.glob(f"**/lib/modules/{release}")).parent.rename(image / "lib/modules")
    busybox = next(root.glob("**/bin/busybox")).rename(initrd / "bin/busybox")
    _run("depmod", "-b", image, release)
    for number, module in enumerate(_boot_modules(image, release)):
        data = module.read_bytes()
        target = initrd / f"modules/{number:02}.ko"
        target.write_bytes(lzma.decompress(data) if module.suffix == ".xz" else data)
    shutil.copyfile(INIT, initrd / "init")
    (initrd / "init").chmod(0o755)
    names = "".join(f"{path.relative_to(initrd)}\n" for path in sorted(initrd.rglob("*")))
    archive = _run(busybox, "cpio", "-o", "-H", "newc", input=names.encode(), cwd=initrd)
    (image / "initrd").write_bytes(archive)
    shutil.rmtree(work)


def _boot_modules(image, release):
    options = ["-C", "/dev/null", "-d", image, "-S", release, "--show-depends", "-a"]
    listing = _run("modprobe", *options, *BOOT_MODULES).decode()
    return [Path(name) for name in dict.fromkeys(re.findall(r"^insmod (.+?) *$", listing, re.M))]
