"""The forecasts that are being worked out for pages, or were lately."""

import secrets
from collections.abc import Callable
from pathlib import Path
from threading import Event, Lock, Thread
from time import monotonic
from typing import Any, NamedTuple

from gloam.engine.refusal import Refusal, TooMuch
from gloam.odds.worker import Request, Worker
from gloam.web.network.fairness import TooFast

MOST_KEPT = 8  # for one campaign
MOST_RUNNING = 2
SHARED_RUNNING, SHARED_SECONDS, SHARED_KEPT = 4, 60, 200  # on a club's server
REUSE_SECONDS = 3  # a worker that took longer is closed, to free its memory
BUSY = "This server is busy with other tables' forecasts. Ask again in a moment."


class Origin(NamedTuple):
    """Two forecasts with equal origins have the same answer."""

    token: str
    campaign: Path
    revision: int | None
    page: str
    form: str
    shared: bool  # on a club's server


class Job:
    def __init__(self, origin: Origin, request: Request, worker: Worker, release: Callable[[Worker], None]):
        self.id, self.origin, self.request = secrets.token_hex(8), origin, request
        self.percent = 0
        self.result: Any = None  # the answer or a refusal, once it is finished
        self.finished = Event()
        self.worker: Worker | None = worker  # until it is finished or stopped
        self._began, self._lock = monotonic(), Lock()
        Thread(target=self._run, args=(worker, release), daemon=True).start()

    def stop(self) -> None:
        with self._lock:
            if self.worker:
                self.worker.process.kill()
            self.worker = None

    def _progress(self, percent: int, _: int) -> None:
        self.percent = percent
        if self.origin.shared and monotonic() - self._began > SHARED_SECONDS:
            self.stop()
            raise TooMuch(f"This server gives a forecast {SHARED_SECONDS} seconds. Ask for less.")

    def _run(self, worker: Worker, release: Callable[[Worker], None]) -> None:
        try:
            self.result = worker.run(self.request, self._progress)
        except Refusal as refusal:
            self.result = refusal
        with self._lock:
            is_reusable, self.worker = self.worker and monotonic() - self._began < REUSE_SECONDS, None
        (release if is_reusable else Worker.close)(worker)
        self.finished.set()


class Jobs:
    def __init__(self) -> None:
        self._jobs: list[Job] = []
        self._lock = Lock()
        self._spare: Worker | None = None

    def prepare(self) -> None:
        """Starts a worker, for when a forecast is likely to be asked for soon."""
        with self._lock:
            self._spare = self._worker()

    def _worker(self) -> Worker:
        spare, self._spare = self._spare, None
        return spare if spare and spare.process.poll() is None else Worker()

    def _release(self, worker: Worker) -> None:
        with self._lock:
            self._spare, other = worker, self._spare
        if other:
            other.close()

    def start(self, origin: Origin, request: Request) -> Job:
        """Starting a job stops any other of the same link, or on a club's server of the same campaign."""
        with self._lock:
            running = [job for job in self._jobs if job.worker]
            for job in running:  # one link on two screens asks the same thing twice
                if job.origin == origin:
                    return job
            if origin.shared:
                kept = [job for job in running if job.origin.campaign != origin.campaign]
                if len(kept) >= SHARED_RUNNING:
                    raise TooFast(BUSY, 5)
            else:
                kept = [job for job in running if job.origin.token != origin.token][::-1][: MOST_RUNNING - 1]
            for job in {*running} - {*kept}:
                job.stop()
            own = [one for one in self._jobs if one.origin.campaign == origin.campaign]
            for old in {*own[: 1 - MOST_KEPT], *self._jobs[:-SHARED_KEPT]}:
                old.stop()
                self._jobs.remove(old)
            self._jobs.append(job := Job(origin, request, self._worker(), self._release))
            return job

    def find(self, token: str, page: str, job_id: str) -> Job:
        with self._lock:
            for job in self._jobs:
                if (job.origin.token, job.origin.page, job.id) == (token, page, job_id):
                    return job
        raise Refusal("stale", "That forecast is no longer kept. Ask for it again.")


JOBS = Jobs()
