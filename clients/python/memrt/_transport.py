"""Makes one operation's request, and makes it again where that is safe."""

import contextlib
import datetime
import http.client
import json
import random
import ssl
import time
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from ._connections import Pool
from .errors import InvalidError, MemrtError, OutcomeUnknownError, ServerError, UnavailableError, error_of

_API_VERSION = "1"
_PAUSES_SECONDS = (0.02, 0.1, 0.4, 1.0, 2.0)
_MAX_RETRY_AFTER_SECONDS = 10


class Route(NamedTuple):
    """How an operation is reached."""

    method: str
    path: str
    repeatable: bool
    """Whether the request does no harm if it arrives twice."""
    takes_tenant: bool


class Request(NamedTuple):
    route: Route
    path: Mapping[str, str]
    query: Mapping[str, object]
    body: object = None


class Transport:
    def __init__(self, pool: Pool, token: str | None, tenant: str | None) -> None:
        self._pool, self._tenant = pool, tenant
        self._headers = {"Content-Type": "application/json"}
        if token:
            if not (token.isascii() and token.isprintable()):
                raise InvalidError("the token has a line break, or another character that no token has")
            self._headers["Authorization"] = f"Bearer {token}"

    def send(self, request: Request, user_id: str | None = None) -> Any:
        """Returns the decoded answer, or raises a MemrtError."""
        try:
            target, body = self._target(request), _encode(request.body)
            headers = self._headers if user_id is None else {**self._headers, "Memrt-User": quote(user_id, safe="")}
        except (TypeError, ValueError) as error:
            raise InvalidError(f"the request cannot be sent as JSON in UTF-8: {error}") from error
        pauses = iter(_PAUSES_SECONDS)
        doubt: OutcomeUnknownError | None = None
        while True:
            try:
                return self._attempt(request.route.method, target, body, headers)
            except OutcomeUnknownError as error:
                if not request.route.repeatable or _timed_out(error):
                    raise
                failure: MemrtError = error
                doubt = error
            except UnavailableError as error:
                failure = error
            pause, asked = next(pauses, None), failure.problem.get("retry_after_seconds", 0) if failure.problem else 0
            if pause is None or asked > _MAX_RETRY_AFTER_SECONDS or _is_lasting(failure):
                raise doubt or failure  # Later attempts that did not begin say nothing of one that did.
            time.sleep(asked + pause * random.uniform(0.5, 1.5))

    def _target(self, request: Request) -> str:
        path = request.route.path.format_map({name: _segment(value) for name, value in request.path.items()})
        query = {name: _parameter(value) for name, value in request.query.items() if value is not None}
        if request.route.takes_tenant and self._tenant is not None:
            query["tenant_id"] = self._tenant
        return self._pool.place.prefix + path + ("?" + urlencode(query, doseq=True) if query else "")

    def _attempt(self, method: str, target: str, body: bytes | None, headers: dict[str, str]) -> Any:
        place = self._pool.place.name
        if self._pool.closed:
            raise MemrtError(f"the memory of {place} is closed")
        try:
            connection = self._pool.take()
        except OSError as error:
            raise UnavailableError(f"cannot reach memrt at {place}: {error}") from error
        try:
            # The server refuses a large body unread, and its answer says why.
            with contextlib.suppress(ConnectionError, ssl.SSLEOFError):
                connection.request(method, target, body, headers)
            response = connection.getresponse()
            data = response.read()
        except (OSError, http.client.HTTPException) as error:
            connection.close()
            raise OutcomeUnknownError(f"{place} gave no whole answer, and the call may have taken effect: {error}") from error
        except BaseException:
            connection.close()
            raise
        self._pool.give_back(connection)
        return _decode(place, response, data)


def _decode(place: str, response: http.client.HTTPResponse, data: bytes) -> Any:
    version, answered = response.getheader("Memrt-Api"), f"answered {response.status} {response.reason}"
    if version is None and response.status in (502, 503, 504):
        raise OutcomeUnknownError(f"a proxy at {place} {answered}, and the call may have taken effect")
    if version is None:
        raise ServerError(f"{place} is not a memrt server: it {answered}; check the address and its scheme")
    if version != _API_VERSION:
        raise ServerError(f"{place} speaks version {version} of memrt's API, and this package {_API_VERSION}; upgrade the older")
    media_type = response.getheader("Content-Type", "")
    if media_type.startswith("application/problem+json"):
        raise error_of(json.loads(data))
    if response.status != 200:
        raise ServerError(f"{place} {answered}")
    return json.loads(data) if media_type.startswith("application/json") else data.decode()


def _timed_out(error: MemrtError) -> bool:
    return isinstance(error.__cause__, TimeoutError) or (error.problem is not None and error.problem["status"] == 504)


def _is_lasting(error: MemrtError) -> bool:
    """Whether another attempt would only fail in the same way, or multiply the caller's timeout."""
    return isinstance(error.__cause__, ssl.SSLCertVerificationError) or _timed_out(error)


def _encode(body: object) -> bytes | None:
    if body is None or isinstance(body, bytes):
        return body
    return json.dumps(body, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_as_json).encode()


def _as_json(value: object) -> object:
    if isinstance(value, datetime.datetime) and value.tzinfo is None:
        raise ValueError(f"the time {value} has no zone")
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "model_dump"):  # The model APIs' own message objects.
        return value.model_dump(mode="json", exclude_none=True)
    raise TypeError(f"a {type(value).__name__} is not JSON")


def _parameter(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return _as_json(value) if isinstance(value, datetime.date) else value


def _segment(name: str) -> str:
    """Writes any name as one segment of a path. The = keeps it from being cleaned away, or taken for a route."""
    return "=" + quote(name, safe="")
