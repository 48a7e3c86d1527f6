"""Claiming an address to listen on."""

import errno
import socket
from typing import Any

from bkstealth.protocol.errors import InputError
from bkstealth.protocol.limits import SOCKET_BUFFER_BYTES
from bkstealth.server.net.access import is_loopback

ACCEPT_BACKLOG = 4096

_CAUSES = {
    errno.EADDRINUSE: "the port is already in use. Choose another with --port",
    errno.EADDRNOTAVAIL: "that is not an address of this machine",
    errno.EACCES: "this user may not use that port",
}


def is_local_only(host: str) -> bool:
    """Whether listening on `host` keeps other machines out."""
    return is_loopback(_resolve(host, 0)[1][0])


def bind(host: str, port: int) -> socket.socket:
    """Claim the address, or raise InputError. Clients wait in line until it is served."""
    family, address = _resolve(host, port)
    both_families = address[0] == "::" and socket.has_dualstack_ipv6()
    try:
        listener = socket.create_server(
            address, family=family, backlog=ACCEPT_BACKLOG, dualstack_ipv6=both_families
        )
    except OSError as error:
        cause = _CAUSES.get(error.errno or 0, error.strerror)
        raise InputError(f"Cannot listen on {host}:{port}: {cause}.") from None
    # Sockets inherit this. Left alone, the system would hoard megabytes for a stalled reader.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SOCKET_BUFFER_BYTES)
    return listener


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, tuple[Any, ...]]:
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InputError(f"Cannot listen on {host!r}: no such host name or address.") from None
    family, _, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, address
