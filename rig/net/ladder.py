"""A server's memory, in SQLite: each driver's rating and tier, its receipts, and the best laps."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import platformdirs
import zstandard
from openskill.models import PlackettLuce

from rig.protocol.drive_config import GhostLap
from sim.formats.text import FileError
from sim.vehicles.parts.handling import ASSIST_TABLE, TIERS

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"rigL")
FILE_NAME = "ladder.sqlite"
_MODEL = PlackettLuce()
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS drivers (
    key TEXT PRIMARY KEY, name TEXT NOT NULL, mu REAL NOT NULL, sigma REAL NOT NULL,
    races INTEGER NOT NULL, wins INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS races (replay_hash TEXT PRIMARY KEY, receipt BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS laps (
    course TEXT NOT NULL, key TEXT NOT NULL REFERENCES drivers, title TEXT NOT NULL,
    time_s REAL NOT NULL, replay_hash TEXT NOT NULL REFERENCES races, poses BLOB NOT NULL,
    PRIMARY KEY (course, key)
);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class LadderTier(NamedTuple):
    name: str
    least_rating: int
    assist_tier: str  # An assist is allowed here if its own highest tier is this or above.

    @property
    def allowed_assists(self) -> tuple[str, ...]:
        ranks = list(TIERS)
        least = ranks.index(self.assist_tier)
        return tuple(
            name for name, each in ASSIST_TABLE.items() if ranks.index(each.highest_tier) >= least
        )


LADDER_TIERS = (
    LadderTier("bronze", 0, "novice"),
    LadderTier("silver", 800, "club"),
    LadderTier("gold", 1500, "sport"),
    LadderTier("platinum", 2100, "expert"),
    LadderTier("diamond", 2700, "expert"),
    LadderTier("legend", 3300, "pro"),
)


class RatedDriver(NamedTuple):
    key: str
    name: str
    mu: float = _MODEL.mu
    sigma: float = _MODEL.sigma
    races: int = 0
    wins: int = 0

    @property
    def rating(self) -> int:
        """A skill that they almost surely have, so a newcomer starts at 0 and must prove more."""
        return max(round(100 * (self.mu - 3 * self.sigma)), 0)

    @property
    def tier(self) -> LadderTier:
        return [tier for tier in LADDER_TIERS if self.rating >= tier.least_rating][-1]


class Placing(NamedTuple):
    key: str
    name: str
    rank: int  # the lowest is best, and equal ones tie


class BestLap(NamedTuple):
    course: str  # a hash of all that makes two laps comparable
    key: str
    title: str
    ghost: GhostLap


def usual_server_folder() -> Path:
    return platformdirs.user_data_path("rig") / "server"


class Ladder:
    """Each call is one transaction on a connection of its own, so any thread may make it."""

    def __init__(self, folder: Path, create: bool = True) -> None:
        self.path = folder / FILE_NAME
        if not (create or self.path.is_file()):
            raise FileError(f"There is no ladder in {folder}. `rig serve` makes one; see --data.")
        folder.mkdir(parents=True, exist_ok=True)
        with self._transaction() as database:
            (version,), (owner,), (tables,) = (
                database.execute(query).fetchone()
                for query in (
                    "PRAGMA user_version",
                    "PRAGMA application_id",
                    "SELECT count(*) FROM sqlite_master",
                )
            )
            if not (tables or owner):
                database.executescript(_SCHEMA)
            elif owner != APPLICATION_ID:
                raise FileError(
                    f"{self.path} is another program's database. Choose another --data."
                )
            elif version > FORMAT_VERSION:
                raise FileError(
                    f"{self.path} is in ladder format {version}. Upgrade rig to open it."
                )

    def driver(self, key: str, name: str) -> RatedDriver:
        with self._transaction() as database:
            return _driver(database, key, name)

    def drivers(self) -> list[RatedDriver]:
        """From the top."""
        with self._transaction() as database:
            rows = database.execute("SELECT * FROM drivers ORDER BY mu - 3 * sigma DESC, name")
            return [RatedDriver(*row) for row in rows]

    def laps(self) -> list[tuple[str, str, float, str]]:
        """Return each kept lap's title, driver, time and replay hash, the quickest first."""
        with self._transaction() as database:
            return database.execute(
                "SELECT title, name, time_s, replay_hash FROM laps JOIN drivers USING (key) "
                "ORDER BY title, course, time_s"
            ).fetchall()

    def ghost(self, course: str) -> tuple[GhostLap, str] | None:
        """Return the best lap there, and its driver's name."""
        with self._transaction() as database:
            row = database.execute(
                "SELECT time_s, poses, name FROM laps JOIN drivers USING (key) WHERE course = ? "
                "ORDER BY time_s LIMIT 1",
                (course,),
            ).fetchone()
            return (GhostLap(row[0], zstandard.decompress(row[1])), row[2]) if row else None

    def enter_race(
        self,
        replay_hash: str,
        receipt: bytes,
        placings: Sequence[Placing],
        laps: Sequence[BestLap],
        is_rated: bool,
    ) -> None:
        """All of it is kept or none, whenever the server is stopped. No race counts twice."""
        with self._transaction() as database:
            database.execute("BEGIN IMMEDIATE")
            new = database.execute(
                "INSERT OR IGNORE INTO races VALUES (?, ?)", (replay_hash, receipt)
            )
            if not new.rowcount:
                return
            drivers = [_driver(database, each.key, each.name) for each in placings]
            drivers = _rated(drivers, [each.rank for each in placings]) if is_rated else drivers
            database.executemany(
                "INSERT OR REPLACE INTO drivers VALUES (?, ?, ?, ?, ?, ?)", drivers
            )
            for course, key, title, ghost in laps:
                database.execute(
                    "INSERT INTO laps VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
                    "time_s = excluded.time_s, replay_hash = excluded.replay_hash, "
                    "poses = excluded.poses WHERE excluded.time_s < time_s",
                    (
                        course,
                        key,
                        title,
                        ghost.time_s,
                        replay_hash,
                        zstandard.compress(ghost.samples),
                    ),
                )

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=2.0)) as database, database:
                yield database
        except (sqlite3.Error, zstandard.ZstdError) as error:
            raise FileError(
                f"{self.path}: the ladder cannot be used ({error}). If it is damaged, restore a "
                "copy, or move it away to begin a new one."
            ) from None


def _driver(database: sqlite3.Connection, key: str, name: str) -> RatedDriver:
    row = database.execute("SELECT * FROM drivers WHERE key = ?", (key,)).fetchone()
    return RatedDriver(*row)._replace(name=name) if row else RatedDriver(key, name)


def _rated(drivers: list[RatedDriver], ranks: list[int]) -> list[RatedDriver]:
    teams = [[_MODEL.rating(driver.mu, driver.sigma)] for driver in drivers]
    after = _MODEL.rate(teams, ranks=[float(rank) for rank in ranks])
    return [
        driver._replace(
            mu=new.mu,
            sigma=new.sigma,
            races=driver.races + 1,
            wins=driver.wins + (rank == min(ranks) < max(ranks)),
        )
        for driver, (new,), rank in zip(drivers, after, ranks, strict=True)
    ]
