"""Plays a job on a Dask cluster. Each worker thread keeps a child process, as a local run does."""

import logging
import multiprocessing
import pickle
import tempfile
import threading
import uuid
from collections.abc import Generator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import attrs

from bkstealth.protocol.errors import InputError
from bkstealth.scenarios.lab.job import Game, Job, Ticket
from bkstealth.scenarios.lab.journal import engine_version
from bkstealth.scenarios.lab.workers import Workers

CONNECT_SECONDS = 10
_MOST_TASKS = 5000

_log = logging.getLogger(__name__)
_running: dict[tuple[str, int], tuple[Workers, ExitStack]] = {}


def play_on_cluster(
    job: Job, tickets: Sequence[Ticket], address: str
) -> Generator[Game, None, None]:
    """Yield each game as it finishes. The workers need bkstealth, and none of the user's files."""
    try:
        import distributed
    except ImportError:
        raise InputError("--cluster needs Dask: pip install 'bkstealth[cluster]'.") from None
    try:
        # Checked first: a client that is given a malformed address takes long to fail, and loudly.
        distributed.comm.get_address_host_port(address)
    except (ValueError, NotImplementedError):
        raise InputError(f"--cluster: {address!r} is not like tcp://HOST:PORT.") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--cluster: no Dask scheduler answers at {address} ({error}).") from None
    run_id = uuid.uuid4().hex
    with client:
        if not client.nthreads():
            _log.warning("The cluster at %s has no workers yet. Waiting for one.", address)
        # As a task, unlike scattered data, the parcel survives the loss of a worker.
        parcel = client.submit(bytes, pickle.dumps(job), key=f"job-{run_id}")
        size = len(tickets) // _MOST_TASKS + 1
        shares = [tickets[start : start + size] for start in range(0, len(tickets), size)]
        options = {"parcel": parcel, "run_id": run_id, "version": engine_version()}
        futures = client.map(_play_share, shares, pure=False, **options)
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                yield from future.result()
        except (distributed.KilledWorker, distributed.client.FutureCancelledError) as error:
            raise InputError(f"--cluster: {error} Finished games are kept.") from None
        finally:
            with suppress(OSError, distributed.client.ClosedClientError):
                client.cancel(futures)
                client.run(_finish, run_id, on_error="ignore")


def _unpack(parcel: bytes, folder: Path) -> Job:
    """Write out the files that go with the user's bots, and point the bots at them."""
    job: Job = pickle.loads(parcel)
    programs = dict(job.programs)
    # A bot that opens "weights.json" in the user's working folder must find it in ours.
    homes = {job.folder: folder / "0"}
    homes[job.folder].mkdir()
    for spec, files in job.files.items():
        original = Path(programs[spec].filename)
        home = homes.setdefault(original.parent, folder / str(len(homes)))
        for name, data in files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_bytes(data)
        programs[spec] = attrs.evolve(programs[spec], filename=str(home / original.name))
    return attrs.evolve(job, programs=programs, folder=homes[job.folder])


def _play_share(tickets: list[Ticket], parcel: bytes, run_id: str, version: str) -> list[Game]:
    if version != engine_version():
        raise InputError("--cluster: a worker has another version of bkstealth. Install this one.")
    key = run_id, threading.get_ident()
    if key not in _running:
        # Dask marks its workers as daemons, which may not have children.
        multiprocessing.current_process().daemon = False
        from distributed import get_worker

        cleanup = ExitStack()
        # Dask clears this folder itself, should the job never finish.
        home = get_worker().local_directory
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(dir=home))
        _running[key] = Workers(_unpack(parcel, Path(folder)), 1, "spawn"), cleanup
        cleanup.callback(_running[key][0].close)
    return list(_running[key][0].play(tickets))


def _finish(run_id: str) -> None:
    for key in [key for key in _running if key[0] == run_id]:
        _running.pop(key)[1].close()
