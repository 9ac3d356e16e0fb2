"""`verify`: does the file hold together, and do its entries still come out as stored?"""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import msgspec
from msgspec import json

from gloam.campaign.history.replay import played, rerun, stored_after
from gloam.campaign.play.differences import changed_fields
from gloam.campaign.play.world import ORIGIN, World, first_world
from gloam.campaign.sitting import Sitting
from gloam.campaign.view.replies import Problem, Verdict
from gloam.engine.kinds import spelled
from gloam.engine.refusal import Refusal
from gloam.engine.words import counted
from gloam.ledger.records import Key

MOST_REPORTED = 20


def verify(sitting: Sitting) -> Verdict:
    total = sitting.ledger.story.count_from(0)
    problems = [Problem(None, fault) for fault in sitting.ledger.integrity_faults()]
    if problems := problems or list(islice(_differences(sitting, total), MOST_REPORTED)):
        found = " ".join(f"Entry {p.entry}: {p.message}" if p.entry else p.message for p in problems)
        raise Refusal(
            "differs",
            f"The file differs from its replay. {found} Nothing was changed, and play goes on from the "
            "stored results. If Gloam was not upgraded since, go back to a backup.",
            differences=msgspec.to_builtins(problems),
        )
    line = f"The file is sound. Replaying its {counted(total, 'entry', 'entries')} gives the stored results."
    return Verdict(revision=sitting.revision, entries=total, lines=[line])


def _differences(sitting: Sitting, total: int) -> Iterator[Problem]:
    ledger = sitting.ledger
    if missing := ledger.story.count_missing():
        yield Problem(None, f"{counted(missing, 'entry is', 'entries are')} missing or incomplete.")
    world = first_world(ledger.cells)
    for done, entry in enumerate(ledger.story.entries()):
        sitting.progress(done, total)
        refusal = rerun(world, entry.telling, played(entry.telling.command))
        stored = stored_after(entry.telling)
        replayed = world.take_changes()
        if refusal or stored != {change.key: bytes(change.after) for change in replayed}:
            stored = {change.key: bytes(change.before) for change in replayed} | stored
            if found := refusal.message if refusal else _compare(sitting, world, stored):
                yield Problem(entry.number, found)
            # Carrying on from what was stored reports each difference once.
            world.load(stored)
    present = {member.id: b"null" for member in world.everyone()} | ledger.cells.read_all()
    del present[ORIGIN]
    if found := _compare(sitting, world, present):
        yield Problem(None, f"In the present state, {found}")


def _compare(sitting: Sitting, world: World, stored: Mapping[Key, bytes]) -> str:
    """Compares values and not bytes, since a newer Gloam may store more fields."""
    found = []
    for key, value in stored.items():
        theirs, ours = _flat(world.decode(key, value)), _flat(world.get(key))
        whose = sitting.sight.name(key) if isinstance(key, int) else f"the {key}"
        changes = changed_fields(theirs, ours)
        found += [
            f"{whose} has {k} {spelled(a)} stored and {spelled(b)} replayed" for k, (a, b) in changes.items()
        ]
        if bool(theirs) != bool(ours):
            found.append(f"{whose} is only {'stored' if theirs else 'in the replay'}")
    return "; ".join(found) + "." * bool(found)


def _flat(value: object) -> dict[str, Any]:
    plain = json.decode(json.encode(value))
    if not isinstance(plain, dict):
        return {} if plain is None else {"count": plain}
    return {**plain.pop("state", {}), **plain.pop("settings", {}), **plain}
