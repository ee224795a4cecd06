"""Kept-alive HTTP connections, to a server or to a data directory's socket."""

import collections
import http.client
import os
import select
import socket
import ssl
import time
from urllib.parse import urlsplit

from . import _fork
from ._daemon import Daemon
from .errors import InvalidError

# The server closes a connection after two idle minutes, and a request must not race with that.
_MAX_IDLE_SECONDS = 60


class Server:
    """A daemon that is reached by its URL."""

    def __init__(self, url: str, ca_file: str | os.PathLike[str] | None) -> None:
        wrong = InvalidError("url takes the form http://HOST:PORT or https://HOST:PORT, with no user or query")
        try:
            parts = urlsplit(url)
            port = parts.port
        except ValueError:
            raise wrong from None
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc or parts.query:
            raise wrong
        self.name, self.prefix = url, parts.path.rstrip("/")
        try:
            self._tls = ssl.create_default_context(cafile=ca_file) if parts.scheme == "https" else None
        except OSError as error:
            raise InvalidError(f"cannot read the certificates in {ca_file}: {error}") from error
        self._host, self._port = parts.hostname, port or (443 if self._tls else 80)

    def open(self, timeout: float | None) -> http.client.HTTPConnection:
        connection = (
            http.client.HTTPSConnection(self._host, self._port, timeout=timeout, context=self._tls)
            if self._tls
            else http.client.HTTPConnection(self._host, self._port, timeout=timeout)
        )
        connection.connect()
        return connection

    def start(self) -> None:
        pass

    def release(self, for_good: bool) -> None:
        pass


class Directory:
    """A data directory, which is reached by its socket."""

    prefix = ""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._daemon = Daemon(path)
        self.name = str(self._daemon.directory)

    def open(self, timeout: float | None) -> http.client.HTTPConnection:
        connection = http.client.HTTPConnection("memrt")
        connection.sock = socket.socket(socket.AF_UNIX)
        try:
            self._daemon.connect(connection.sock)
        except BaseException:
            connection.close()
            raise
        connection.sock.settimeout(timeout)
        return connection

    def start(self) -> None:
        self._daemon.start()

    def release(self, for_good: bool) -> None:
        self._daemon.release(for_good)


class Pool:
    """The idle connections to one place. It is safe for threads, since a deque is."""

    def __init__(self, place: Server | Directory, timeout: float | None) -> None:
        self.place = place
        self.closed = False
        self._timeout = timeout
        self._idle: collections.deque[tuple[http.client.HTTPConnection, float]] = collections.deque()
        _fork.watch(self)

    def take(self) -> http.client.HTTPConnection:
        """Returns an open connection. If it fails, nothing has been sent."""
        while idle := self._pop():
            connection, since = idle
            if time.monotonic() - since < _MAX_IDLE_SECONDS and not _hung_up(connection):
                return connection
            connection.close()
        return self.place.open(self._timeout)

    def give_back(self, connection: http.client.HTTPConnection) -> None:
        if connection.sock is None or self.closed:
            connection.close()
        else:
            self._idle.append((connection, time.monotonic()))

    def release(self, for_good: bool) -> None:
        """Lets go of the place. Unless that is for good, a later call takes it up again."""
        self.closed |= for_good
        self._close_idle()
        self.place.release(for_good)

    def after_fork(self) -> None:
        self._close_idle()

    def _close_idle(self) -> None:
        while idle := self._pop():
            idle[0].close()

    def _pop(self) -> tuple[http.client.HTTPConnection, float] | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None


def _hung_up(connection: http.client.HTTPConnection) -> bool:
    """An idle connection has nothing to read but its end."""
    poller = select.poll()
    poller.register(connection.sock, select.POLLIN)
    return bool(poller.poll(0))
