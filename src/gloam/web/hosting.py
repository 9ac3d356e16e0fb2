"""What a club's server allows, so that one table cannot starve another."""

import secrets
import time
from collections.abc import Callable
from ipaddress import ip_address, ip_network
from math import ceil
from pathlib import Path
from threading import Lock

from gloam.campaign.access.tokens import hashed
from gloam.campaign.storage.directory import Unauthorized
from gloam.campaign.storage.hosted import HostedCampaigns
from gloam.engine.refusal import TooMuch
from gloam.engine.words import counted
from gloam.web.network.fairness import Rate, TooFast

CAMPAIGNS, MEGABYTES, NEW_PER_HOUR = 5_000, 50, 10
CONNECTIONS = 4_000
STREAMS = 60  # for one campaign
REQUESTS, REQUESTS_A_SECOND = 3_000, 100
CHANGES, CHANGES_A_SECOND = 1_000, 10
GUESSES = 30  # wrong passphrases from one address, and then one in a minute
HOUR = 3_600


def _network(address: str) -> str:
    """The address, or for IPv6 its /64, which one household has to itself."""
    try:
        ip = ip_address(address)
    except ValueError:
        return address
    ip = getattr(ip, "ipv4_mapped", None) or ip
    return str(ip if ip.version == 4 else ip_network((ip.packed, 64), strict=False))


class Club:
    def __init__(self, data: Path, *, most_campaigns: int, most_megabytes: int, new_per_hour: int) -> None:
        self.campaigns = HostedCampaigns(data)
        self.passphrase = ""  # an empty one lets anyone start a campaign
        self.receipts: dict[tuple[str | None, str], str] = {}  # the token for a form's key and name
        self.most_bytes = most_megabytes * 10**6
        # For a whole campaign, since its GM can make any number of links.
        self.requests = Rate("requests", REQUESTS, REQUESTS_A_SECOND, "table")
        self.changes = Rate("changes", CHANGES, CHANGES_A_SECOND, "table")
        self._guesses = Rate("wrong passphrases", GUESSES, 1 / 60, "address")
        self._most, self._new_per_hour = most_campaigns, new_per_hour
        self._begun: list[tuple[float, str]] = []  # the time and network of each start in the past hour
        self._making = 0
        self._lock = Lock()

    def check_passphrase(self, address: str, given: str) -> None:
        if not self.passphrase:
            return
        self._guesses.check(_network(address))
        if not secrets.compare_digest(hashed(given.strip()), hashed(self.passphrase)):
            self._guesses.spend(_network(address))
            raise Unauthorized("That is not this server's passphrase. Ask whoever runs it.")

    def add(self, address: str, stem: str, make: Callable[[Path], object]) -> Path:
        """Makes a campaign. One that fails does not count against its address."""
        turn = self._reserve(_network(address))
        try:
            return self.campaigns.add(stem, make)
        except BaseException:
            with self._lock:
                self._begun = [one for one in self._begun if one is not turn]
            raise
        finally:
            with self._lock:
                self._making -= 1

    def _reserve(self, network: str) -> tuple[float, str]:
        with self._lock:
            now = time.monotonic()
            self._begun = [one for one in self._begun if one[0] > now - HOUR]
            own = [at for at, where in self._begun if where == network]
            if len(own) >= self._new_per_hour:
                wait = ceil(min(own, default=now) + HOUR - now)
                raise TooFast(
                    f"One address may start {counted(self._new_per_hour, 'campaign')} here in an hour. "
                    f"Try again in {counted(ceil(wait / 60), 'minute')}.",
                    wait,
                )
            if len(self.campaigns.ids()) + self._making >= self._most:
                raise TooMuch(
                    f"This server holds {self._most:,} campaigns, and is full. Ask whoever runs it."
                )
            self._making += 1
            self._begun.append(turn := (now, network))
            return turn
