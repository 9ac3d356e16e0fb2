"""Whatever a GM does with a campaign's files, in two folders, and wherever a kill or a full disk stops it.

The model knows which file is played in each folder, and which links each file has heard of.
"""

import itertools
import os
import pickle
import resource
import shutil
import sqlite3
import sys
import traceback
from contextlib import suppress
from dataclasses import dataclass
from random import Random

import pytest

from gloam import Campaign, Refusal
from gloam.campaign.access.tokens import Authenticate, FindGuest, hashed, make_links, revoke_guest
from gloam.campaign.service import CampaignService
from gloam.campaign.storage.directory import CampaignDirectory, Unauthorized, rename
from gloam.campaign.storage.restoring import restore
from gloam.campaign.verbs.look import Show
from gloam.campaign.verbs.parsing import parse
from gloam.ledger.backups import KEPT, list_backups
from gloam.ledger.summary import summarize
from gloam.web.preferences import PreferencesFile
from gloam.web.second_folder import SecondFolder
from tests.effort import effort

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
FILE_EVENTS = {"open", "os.rename", "os.remove", "os.rmdir", "os.mkdir", "sqlite3.connect"}


def interrupted(work, at, *, kill):
    """Runs in a child, which dies or fills its disk before file operation or SQL statement number `at`."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        steps, connect = itertools.count(), sqlite3.connect

        def step(*_):
            if next(steps) == at:
                os._exit(0) if kill else resource.setrlimit(resource.RLIMIT_FSIZE, (1_000, 1_000))

        def connected(*words, **options):
            db = connect(*words, **options)
            db.set_trace_callback(lambda sql: sql.startswith(("SELECT", "PRAGMA")) or step())
            return db

        try:
            sqlite3.connect = connected
            sys.addaudithook(lambda event, _: event in FILE_EVENTS and step())
            outcome = "done", work()
        except Refusal as refusal:
            outcome = "refused", refusal.code
        except BaseException:
            outcome = "crashed", traceback.format_exc()
        os.write(writing, pickle.dumps(outcome))
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        sent = pipe.read()
    os.waitpid(child, 0)
    return pickle.loads(sent) if sent else ("killed", None)


def shown(path):
    with CampaignService(path) as service:
        return service.ask(Show())


@dataclass(frozen=True)
class Heard:
    made: frozenset = frozenset()
    revoked: frozenset = frozenset()

    def __or__(self, other):
        return Heard(self.made | other.made, self.revoked | other.revoked)


class Machine:
    def __init__(self, root, rng):
        self.rng, self.numbers = rng, itertools.count(1)
        self.folders, self.second = [root / "home", root / "laptop"], root / "second"
        for folder in (*self.folders, self.second):
            folder.mkdir(parents=True)
        PreferencesFile(self.folders[0]).change(second_folder=str(self.second))
        with Campaign.create(path := self.folders[0] / "first.gloam", "ffg") as campaign:
            campaign.execute("add Kira")
        self.played = {self.folders[0]: path}
        self.heard = dict.fromkeys(self.folders, Heard())  # by the played file; revocations, by its folder
        self.saved = {}  # what each backup or copy had heard, by its name and size
        self.holders = {}  # each token's character
        self.others = {folder: [] for folder in self.folders}  # copies, and backups made by hand
        self.backups = {root: {} for root in (self.second, *(one / "backups" for one in self.folders))}
        self.faults = set()

    def step(self):
        folder = self.rng.choice(list(self.played))
        steps = [self.play] * 5 + [self.invite, self.go_back] * 2
        steps += [self.revoke, self.back_up, self.copy, self.play_a_copy, self.delete_a_copy, self.rename]
        steps += [self.move, self.carry, self.lose, self.mirror]
        self.rng.choice(steps)(folder, self.played[folder])
        self.check()

    def free(self, folder):
        return folder / f"{self.rng.choice('az')}{next(self.numbers)}.gloam"

    def attempt(self, work, path, happened=lambda: False):
        """Sometimes it is stopped first. That harms nothing, and nothing stands in the way of a retry."""
        if self.rng.random() < 0.4:
            before = path.read_bytes() if path.exists() else None
            standing = summarize(path) and shown(path)
            how, result = interrupted(work, int(self.rng.random() ** 2 * 120), kill=self.rng.random() < 0.5)
            self.faults.add(how)
            assert how != "crashed", result
            if how == "done":
                return result
            if how == "refused" and not happened():
                assert result == "cannot-write"
                assert (
                    shown(path) == standing if standing else before == (path.read_bytes() if before else None)
                )
            assert before is None or path.exists() or happened()
            if happened():
                return None
        return work()

    def on_service(self, path, work):
        def opened():
            with CampaignService(path) as service:
                return work(service)

        return self.attempt(opened, path)

    def play(self, folder, path):
        def change(service):
            line = "end" if service.ask(Show()).table["in_session"] else "start"
            service.execute(parse(wanted or line))

        wanted = self.rng.choice(["", "", "", "next month", "do Kira lie", "add"])
        if wanted == "add":
            with CampaignService(path) as service:
                service.execute(parse(f"add Hero{next(self.numbers)}"))
        else:
            self.on_service(path, change)

    def invite(self, folder, path):
        name = self.rng.choice(list(shown(path).characters))
        (token,) = self.on_service(
            path, lambda service: service.update(make_links, (service.ask(FindGuest(name)),))
        )
        self.holders[token] = name
        self.heard[folder] |= Heard(made=frozenset([token]))

    def revoke(self, folder, path):
        name = self.rng.choice(list(shown(path).characters))
        self.on_service(path, lambda service: service.update(revoke_guest, service.ask(FindGuest(name))))
        theirs = frozenset(one for one in self.heard[folder].made if self.holders[one] == name)
        self.heard[folder] |= Heard(revoked=theirs)

    def back_up(self, folder, path, target=None):
        target = target or self.free(folder)

        def work():
            with CampaignService(path) as service:
                service.copy_to(target)

        self.attempt(work, path, target.exists)
        self.keep(folder, target)

    def copy(self, folder, path):
        shown(path)  # settles a journal that a kill left
        self.keep(folder, shutil.copy(path, self.free(folder)))

    def keep(self, folder, other):
        self.saved[other] = self.heard[folder]
        self.others[folder].append(other)

    def play_a_copy(self, folder, path):
        if self.others[folder]:
            copy = self.others[folder].pop()
            self.on_service(copy, lambda service: service.execute(parse("next month")))
            assert not summarize(copy).links.tokens
            own = {one.path for one in list_backups(copy)}
            assert not own & {one.path for one in list_backups(path)}
            if self.rng.random() < 0.5:
                copy.unlink()

    def delete_a_copy(self, folder, path):
        if self.others[folder]:
            self.others[folder].pop(0).unlink()

    def rename(self, folder, path):
        self.played[folder] = new = self.free(folder)
        if self.rng.random() < 0.5:
            shown(path), path.rename(new)
        else:
            self.attempt(lambda: rename(path, new, f"{new.stem}?"), path, new.exists)

    def other_folder(self, folder):
        return self.folders[folder == self.folders[0]]

    def move(self, folder, path):
        """To the other computer, where it is played from now on."""
        if (there := self.other_folder(folder)) not in self.played:
            shown(path)
            self.played[there] = shutil.copy(path, there / path.name)
            self.arrive(there, self.heard[folder], self.played[there])
            path.unlink()
            del self.played[folder]

    def arrive(self, folder, heard, path):
        """With no campaign to hand on its links."""
        self.heard[folder] = Heard(heard.made, heard.revoked | self.heard[folder].revoked)
        with CampaignService(path) as service:
            service.claim()

    def carry(self, folder, path):
        """A backup goes to the other computer, where the campaign may have been played too."""
        self.back_up(folder, path, stick := self.free(self.second.parent))
        there = self.other_folder(folder)
        self.restore(self.others[folder].pop(), there, self.played.get(there) or self.free(there))
        stick.unlink()

    def restore(self, source, folder, path):
        had_one, wanted = folder in self.played, shown(source)
        replace = path.exists() or self.rng.random() < 0.5
        second = str(self.second) if folder == self.folders[0] else ""
        self.attempt(
            lambda: restore(source, path, replace=replace, second_folder=second),
            path,
            lambda: not replace and path.exists(),
        )
        assert shown(path) == wanted
        self.note_backups()
        self.played[folder] = path
        if had_one:
            # Of a backup's links, those whose characters it lacks stay behind.
            made = frozenset(one for one in self.saved[source].made if self.holders[one] in wanted.characters)
            self.heard[folder] |= Heard(made, self.saved[source].revoked)
        else:
            self.arrive(folder, self.saved[source], path)

    def go_back(self, folder, path):
        if backups := list_backups(path):
            before = shown(path)
            self.restore(self.rng.choice(backups).path, folder, path)
            asides = [one.path for one in list_backups(path) if one.kind == "set-aside"]
            aside = next(one for one in reversed(asides) if shown(one) == before)
            if self.rng.random() < 0.5:
                self.check()
                self.restore(aside, folder, path)

    def lose(self, folder, path):
        """The file is deleted or ruined, and restored from wherever there is something."""
        sources = [one.path for one in list_backups(path) + list_backups(path, self.second)]
        if sources := sources + self.others[folder]:
            shown(path)
            path.unlink() if self.rng.random() < 0.5 else path.write_bytes(b"ruined" * 999)
            del self.played[folder]
            self.check_links(folder)
            self.restore(self.rng.choice(sources), folder, path)

    def mirror(self, folder, path):
        if folder == self.folders[0]:
            with CampaignService(path) as service:
                service.claim()
            self.note_backups()
            second = SecondFolder(PreferencesFile(folder), CampaignDirectory(folder))
            self.attempt(second.copy, path)
            second.copy()
            assert not second.trouble
            copies = list_backups(path, self.second)
            assert {one.path.parent.name for one in copies} <= {path.stem}
            for kind in ("session", "month"):
                counts = [sum(one.kind == kind for one in some) for some in (copies, list_backups(path))]
                assert counts[0] >= counts[1]

    def note_backups(self):
        """None is gone but by the retention, and each new one is what its name says."""
        for root, known in self.backups.items():
            files = (path for path in root.glob("*/*.gloam") if not path.read_bytes().startswith(b"ruined"))
            found = {path: summarize(path) for path in files}
            assert all(found.values())
            now = {(one.identity.lineage, one.identity.since, path.name): path for path, one in found.items()}
            for lineage, since, name in known.keys() - now.keys():
                kind, number = name.split("-")[4:6]
                later = [
                    key for key in now if key[0] == lineage and key[1] >= since and f"-{kind}-" in key[2]
                ]
                again = any(key[1] == since and f"-{kind}-{number}-" in key[2] for key in later)
                assert kind != "set" and (len(later) >= KEPT or again), name
            for key, path in now.items():
                tokens = frozenset(one for one in self.holders if hashed(one) in found[path].links.tokens)
                revoked = frozenset(one for one in self.holders if hashed(one) in found[path].links.revoked)
                self.saved[path] = Heard(tokens, revoked)
                if key not in known and "-session-" in path.name:
                    table = shown(path).table
                    assert not table["in_session"] and f"-session-{table['session']}-" in path.name
            self.backups[root] = now

    def check(self):
        self.note_backups()
        for folder in self.folders:
            self.check_links(folder)
            assert all(other.exists() for other in self.others[folder])

    def check_links(self, folder):
        path, heard, directory = self.played.get(folder), self.heard[folder], CampaignDirectory(folder)
        scan, present = directory.scan(), shown(path).characters if path else ()
        assert not path or not scan.is_copy(path)
        for token, name in self.holders.items():
            actor = None
            with suppress(Unauthorized):
                assert directory.find(hashed(token), scan).path == path
                with CampaignService(path) as service:
                    actor = service.ask(Authenticate(token))
            assert not actor or actor.name == f"{name}'s player"
            if token in heard.revoked:
                assert not actor
            elif token in heard.made and name in present and not self.revoked_elsewhere(token):
                assert actor

    def revoked_elsewhere(self, token):
        """Gloam may have read of it, beside a backup on the other computer."""
        return any(token in heard.revoked for heard in self.heard.values())


@pytest.mark.parametrize("share", range(effort(2, 2, quick=1)))
def test_nothing_is_lost_and_links_follow_the_played_file(tmp_path, share):
    faults = set()
    for seed in range(share, effort(4, 120, quick=1), 2):
        machine = Machine(tmp_path / str(seed), Random(seed))
        for _ in range(effort(60, 120, quick=36)):
            machine.step()
        for path in machine.played.values():
            with Campaign.open(path) as campaign:
                assert campaign.execute("verify").ok
        faults |= machine.faults
        shutil.rmtree(tmp_path / str(seed))
    assert faults == {"done", "killed", "refused"}
