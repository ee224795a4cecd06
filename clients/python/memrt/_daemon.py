"""Starts or joins the private daemon of a data directory. docs/internals/clients.md has the protocol."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
import threading
from importlib import metadata
from pathlib import Path

from . import _fork
from .errors import DaemonError

# The room in a socket's address on macOS, which has least.
_MAX_SOCKET_PATH_BYTES = 103
# Each attempt but the last loses a race with a daemon that is starting or stopping.
_MAX_ATTEMPTS = 20


def connect(connection: socket.socket, path: Path) -> None:
    """Connects to a socket. A long path is reached through a private symlink."""
    if len(os.fsencode(path)) <= _MAX_SOCKET_PATH_BYTES:
        connection.connect(str(path))
        return
    with tempfile.TemporaryDirectory(prefix="memrt-", dir="/tmp") as short:  # $TMPDIR may be long itself.
        os.symlink(path.parent, f"{short}/run")
        connection.connect(f"{short}/run/{path.name}")


def _binary() -> str:
    """Returns the binary that came with this package, whose environment need not be activated."""
    installed: list[str] = []
    with contextlib.suppress(metadata.PackageNotFoundError):
        installed = [str(file.locate()) for file in metadata.files("memrt") or () if file.name == "memrt"]
    beside = str(Path(__file__).parent.parent / "bin" / "memrt")  # Where pip install --target puts it.
    for candidate in (*installed, beside, "memrt"):
        if found := shutil.which(candidate):
            return found
    raise DaemonError("the memrt binary is neither installed with this package nor on the PATH; install the wheel again")


class _Lease:
    """One connection to the lease socket. The daemon runs while any is open."""

    def __init__(self) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._process: subprocess.Popen[bytes] | None = None
        self.granted = False
        _fork.watch(self)

    def take(self, directory: Path) -> None:
        """Asks for the lease. A daemon that is stopping, or that finds another, grants none."""
        try:
            connect(self._socket, directory / "run" / "lease")
        except (FileNotFoundError, NotADirectoryError, ConnectionError):
            self._start(directory)
        word, _, cause = self._read_line().partition(" ")
        if word == "failed":
            raise DaemonError(cause)
        if not word and self._process and self._process.stderr:
            status = self._process.wait()
            if status != 0:
                said = os.read(self._process.stderr.fileno(), 1 << 16).decode(errors="replace").strip()
                raise DaemonError(said or f"the daemon of {directory} ended with status {status}")
        self.granted = word == "ready"

    def _start(self, directory: Path) -> None:
        self._socket.close()
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [_binary(), "private-daemon", f"--data={directory}", f"--lease-fd={theirs.fileno()}"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C at this process must not stop it for the others.
            )

    def _read_line(self) -> str:
        self._socket.settimeout(None)
        with contextlib.suppress(ConnectionError), self._socket.makefile("rb", buffering=0) as stream:
            return stream.readline().decode(errors="replace").strip()
        return ""

    def end(self) -> None:
        """If this was the last lease, returns once the daemon has gone."""
        stopping = False
        with self._socket, contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)
            while line := self._read_line():
                stopping = line == "stopping"
        self._reap(wait=stopping)

    def abandon(self) -> None:
        """Ends the lease without waiting, as after Ctrl-C."""
        self._socket.close()
        self._reap(wait=False)

    def _reap(self, wait: bool) -> None:
        if self._process is None:
            return
        if self._process.stderr:
            self._process.stderr.close()
        if wait:
            self._process.wait()
        elif self._process.poll() is None:
            with contextlib.suppress(RuntimeError):  # No thread starts once the interpreter is exiting.
                threading.Thread(target=self._process.wait, name="memrt-reaper", daemon=True).start()

    def after_fork(self) -> None:
        self._socket.close()  # Only this copy: the parent keeps the lease.
        self._reap(wait=False)


class Daemon:
    """This process's hold on the daemon of a directory."""

    def __init__(self, directory: str | os.PathLike[str]) -> None:
        self.directory = Path(directory).expanduser().absolute()
        self._lock = threading.Lock()
        self._lease: _Lease | None = None
        self._closed = False
        _fork.watch(self)

    def start(self) -> None:
        self._hold()

    def connect(self, connection: socket.socket) -> None:
        """Connects to whichever process serves the directory, and sees to it that one does."""
        path = self.directory / "run" / "socket"
        lease = self._lease or self._hold()
        try:
            connect(connection, path)
        except (FileNotFoundError, ConnectionError):
            self._hold(replacing=lease)
            raise

    def _hold(self, replacing: _Lease | None = None) -> _Lease | None:
        with self._lock:
            if self._lease is replacing and not self._closed:
                self._lease = self._new_lease()
                if replacing:
                    replacing.abandon()
            return self._lease

    def _new_lease(self) -> _Lease:
        for _ in range(_MAX_ATTEMPTS):
            lease = _Lease()
            try:
                lease.take(self.directory)
            except OSError as error:
                raise DaemonError(f"cannot use the daemon of {self.directory}: {error}") from error
            finally:
                if not lease.granted:
                    lease.abandon()
            if lease.granted:
                return lease
        raise DaemonError(f"the daemon of {self.directory} keeps stopping; see run/daemon.log there")

    def release(self, for_good: bool) -> None:
        with self._lock:
            lease, self._lease = self._lease, None
            self._closed |= for_good
        if lease:
            lease.end()

    def after_fork(self) -> None:
        self._lock, self._lease = threading.Lock(), None
