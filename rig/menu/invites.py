"""The servers that the menus can join: those whose invites are in the user's folder."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from rig.menu.pages import Item
from rig.net.invite import invites_folder, load_invite, saved_invites
from sim.formats.text import FileError


def invite_items(join: Callable[[Path], object]) -> list[Item]:
    items = []
    for path in saved_invites():
        try:
            note = f"The server at {load_invite(path).address}."
        except FileError as error:
            note = str(error)
        items.append(Item(path.stem, note=note, choose=partial(_join_if_sound, join, path)))
    how = f"Put its file in {invites_folder()}, or join once with `rig drive --join`."
    return [*items, Item("To add an invite…", note=how)]


def _join_if_sound(join: Callable[[Path], object], path: Path) -> None:
    load_invite(path)
    join(path)
