"""URLs, through fsspec. One may hold credentials, so only `shown` ever reaches a reader."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

lazy import fsspec
lazy from fsspec.registry import known_implementations

from clfreport.data.errors import InputError


def is_url(location: object) -> bool:
    return isinstance(location, str) and bool(re.match(r"[a-zA-Z][\w+.:-]+://", location))


def shown(location: object) -> str:
    """Without a user, a password or a query."""
    if not is_url(location):
        return str(location)
    user = r"[^/:@?#]*(:(?!\d+([/?#]|$))[^@]*)?@"  # a password may hold any mark, but a port is none
    address = re.sub(rf"://({user})+", "://", str(location))
    return re.sub(r"(?s)[?#].*", "", address)


def name_of(location: object) -> str:
    return Path(shown(location)).name


@contextmanager
def reaching(url: str, verb: str) -> Iterator[tuple[Any, str]]:
    """Its file system and its path there. A back end's own message is never passed on, since it may quote the URL."""
    try:
        yield fsspec.url_to_fs(url)
    except InputError:
        raise
    except Exception as error:  # the back ends' errors have no common base
        raise InputError(f"Cannot {verb} {shown(url)}: {_cause(url, error)}") from None


def _cause(url: str, error: Exception) -> str:
    scheme = url.partition("://")[0].rpartition("::")[2]
    if scheme not in known_implementations:
        return f"no back end is known for {scheme}://. Check the address."
    if isinstance(error, ImportError):
        package = known_implementations[scheme]["class"].partition(".")[0]
        return f"install the package {package}." if package != "fsspec" else f"{error}"
    if isinstance(error, FileNotFoundError):
        return "there is no such file or bucket. Check the address."
    return f"it failed with {type(error).__name__}. Check the address and your credentials."


def local(location: Any) -> Any:
    """A file:// URL as the path that it is."""
    if not is_url(location) or not location.startswith(("file://", "local://")):
        return location
    with reaching(location, "find") as (_, path):
        return path


def to_path(location: Any) -> Path:
    return Path(os.path.expanduser(location))  # noqa: PTH111 - unlike Path's, it takes ~$x.csv as a name
