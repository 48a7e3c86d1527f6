"""Passwords and operator rights."""

import hmac
import ipaddress
import secrets

from bkstealth.protocol import limits
from bkstealth.protocol.messages import Hello, WireError
from bkstealth.server.net.allowance import Allowances

_SECRET_BYTES = 16


def new_secret() -> str:
    """Hex, so that it survives a double click and never starts like a command-line option."""
    return secrets.token_hex(_SECRET_BYTES)


def matches(given: str | None, secret: str | None) -> bool:
    """Compare in constant time. Nothing matches a secret that is not set."""
    if not given or not secret:
        return False
    return hmac.compare_digest(given.encode(), secret.encode(errors="replace"))


def is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return False


class Access:
    """Checks the secrets in a hello, and slows down whoever guesses."""

    def __init__(self, password: str | None = None, operator_token: str | None = None) -> None:
        self._password = password
        self._operator_token = operator_token
        self._failures = Allowances(limits.MAX_FAILED_LOGINS_PER_SECOND, limits.FAILED_LOGIN_BURST)

    def check(self, hello: Hello, address: str, now: float) -> bool:
        """Return whether the client is an operator, or raise WireError if it may not come in."""
        if self._failures.is_spent(address, now):
            raise WireError("rate_limited", "Too many wrong passwords. Wait a few seconds.")
        operator = matches(hello.operator_token, self._operator_token)
        if hello.operator_token and not operator:
            self._count_failure(address, now)
            raise WireError("bad_operator_token", "That is not this server's operator token.")
        if self._password and not operator and not matches(hello.password, self._password):
            self._count_failure(address, now)
            text = "Wrong password." if hello.password else "This server needs a password."
            raise WireError("bad_password", text)
        if hello.spectate and not operator:
            raise WireError("forbidden", "Spectating shows everything, so it needs an operator.")
        return operator

    def _count_failure(self, address: str, now: float) -> None:
        # All local programs share one address, so slowing it would let one lock out the rest.
        if not is_loopback(address):
            self._failures.take(address, now)
