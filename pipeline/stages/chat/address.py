"""Where the statements for an `openai:` system go, and how many at once."""

import os
from urllib.parse import urlsplit

from commonwhy.core.errors import UserError

CALLS_AT_ONCE = 4


def server_address() -> str:
    return os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"


def server_host() -> str:
    """The host and port alone, since the rest of an address can hold a password."""
    try:
        address = urlsplit(server_address())
        if address.scheme in ("http", "https") and address.hostname and address.port != 0:
            return address.netloc.rpartition("@")[2]
    except ValueError:
        pass
    raise UserError("OPENAI_BASE_URL must be an address such as http://localhost:8000/v1.")
