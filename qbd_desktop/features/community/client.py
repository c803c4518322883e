"""Requests to the services: their addresses, the pace, retries, and failures in plain words."""

import json
import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, Self, TypeVar
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry
from urllib3.exceptions import HTTPError, InvalidHeader, MaxRetryError, ResponseError

from qbd_desktop import __version__
from qbd_desktop.errors import QbdError

T = TypeVar("T")
CONTACT = "qbd-desktop, a desktop program with no address yet"
MOST_BYTES = 16_000_000
LONGEST_SILENCE, LONGEST_ANSWER, LONGEST_WAIT = 20, 90, 120  # seconds
# MusicBrainz may turn away every other request, and a large look-up makes hundreds.
_MOST_RETRIES = 15
_BACKOFF, _SHORTEST_BACKOFF = 1.25, 0.01


class Service(NamedTuple):
    name: str
    address: str
    gap: float  # the least seconds between requests


MUSICBRAINZ = Service("MusicBrainz", "https://musicbrainz.org", 1.05)
LISTENBRAINZ = Service("ListenBrainz", "https://api.listenbrainz.org", 1.05)
WIKIDATA = Service("Wikidata", "https://www.wikidata.org", 0.5)
WIKIPEDIA = Service("Wikipedia", "https://en.wikipedia.org", 0.5)


class _Pace:
    def __init__(self, gap: float) -> None:
        self.gap, self._last = gap, -gap

    def wait(self, least: float = 0) -> None:
        time.sleep(max(least, self._last + self.gap - time.monotonic()))
        self._last = time.monotonic()


class _PacedRetry(Retry):
    """It keeps the service's pace, even when told to come back at once."""

    pace: _Pace

    def new(self, **changes: Any) -> Self:
        following = super().new(**changes)
        following.pace = self.pace
        return following

    def increment(self, *args: Any, **kwargs: Any) -> Self:
        if response := kwargs.get("response"):
            response.close()  # or its body would be read, however long
            if self._asked_wait(response) > LONGEST_WAIT:
                raise MaxRetryError(kwargs["_pool"], "", ResponseError())
        return super().increment(*args, **kwargs)

    def sleep(self, response: BaseHTTPResponse | None = None) -> None:
        backoff = max(self.pace.gap, _SHORTEST_BACKOFF) * _BACKOFF ** (len(self.history) - 1)
        self.pace.wait(max(backoff, self._asked_wait(response) if response else 0))

    def _asked_wait(self, response: BaseHTTPResponse) -> float:
        reset = response.headers.get("X-RateLimit-Reset-In") if response.status == 429 else None
        with suppress(InvalidHeader):
            return self.parse_retry_after(response.headers.get("Retry-After") or reset or "0")
        return 0


class _Session(requests.Session):
    def __init__(self, service: Service) -> None:
        super().__init__()
        self.service, self.pace = service, _Pace(service.gap)
        self.headers["User-Agent"] = f"QBD/{__version__} ( {CONTACT} )"
        self.auth = lambda request: request  # or passwords from .netrc would be sent
        busy = 429, 500, 502, 503, 504
        retry = _PacedRetry(_MOST_RETRIES, connect=2, read=2, other=0, status_forcelist=busy)
        retry.pace = self.pace
        for scheme in ("http://", "https://"):
            self.mount(scheme, HTTPAdapter(max_retries=retry))

    def get_redirect_target(self, resp: requests.Response) -> None:
        """Names go only to the hosts that the person was told of."""


class Client:
    """Proxies come from the environment or the system."""

    def __init__(self, mirror: str = "") -> None:
        self._sessions: dict[Service, _Session] = {}
        for service in (MUSICBRAINZ, LISTENBRAINZ, WIKIDATA, WIKIPEDIA):
            used = service
            if everything := os.environ.get("QBD_LOOKUP_URL"):
                used = service._replace(address=everything.rstrip("/"), gap=0)
            elif mirror and service == MUSICBRAINZ:
                used = service._replace(address=mirror)
            self._sessions[service] = _Session(used)

    def close(self) -> None:
        for session in self._sessions.values():
            session.close()

    def get(
        self, service: Service, path: str, query: Mapping[str, Any], read: Callable[[Any], T]
    ) -> T:
        """What `read` makes of the answer's JSON. If it cannot, the answer is malformed."""
        session = self._sessions[service]
        address = session.service.address
        try:
            return read(json.loads(_download(session, address + path, query)))
        except requests.exceptions.RetryError:
            trouble = "is too busy to answer"
        except requests.exceptions.ProxyError:
            trouble = "cannot be reached through the proxy. Check its settings"
        except requests.exceptions.SSLError:
            trouble = "cannot be reached securely. Check the clock, and any proxy's certificate"
        except (OSError, HTTPError):
            trouble = "cannot be reached, or stopped answering. Check the network"
        except QbdError as error:
            trouble = str(error)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            trouble = "sent an answer that is malformed"
        host = urlsplit(address).netloc or address
        raise QbdError(
            f"{service.name} ({host}) {trouble}. What was fetched is kept: look up again to go on."
        )


def checked(value: Any, kind: type[T]) -> T:
    """For readers of answers: a part of another type makes the answer malformed."""
    if not isinstance(value, kind):
        raise TypeError(value)
    return value


def _download(session: _Session, url: str, query: Mapping[str, Any]) -> bytearray:
    session.pace.wait()
    with session.get(url, params=query, timeout=LONGEST_SILENCE, stream=True) as response:
        if response.status_code != 200:
            raise QbdError(f"refused the request, with status {response.status_code}")
        body, deadline = bytearray(), time.monotonic() + LONGEST_ANSWER
        while chunk := response.raw.read1(1 << 16, decode_content=True):
            body += chunk
            if len(body) > MOST_BYTES:
                raise QbdError(f"sent an answer of over {MOST_BYTES // 10**6} MB")
            if time.monotonic() > deadline:
                raise QbdError(f"took over {LONGEST_ANSWER} seconds to send one answer")
        return body
