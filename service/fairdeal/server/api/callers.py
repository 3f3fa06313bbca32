"""Who is calling: the holder of an API key, or else an address."""

import ipaddress
import re
from collections.abc import Sequence

from flask import request

from fairdeal.server.storage.api_keys import ApiKeyRow, Role

from .middleware import log_fields
from .problems import HttpError
from .worker import current_worker

# 192.0.2.1:4711 and [2001:db8::1]:4711, as Azure's gateways write them.
_WITH_PORT = re.compile(r"([0-9.]+):[0-9]+|\[(.+)\](?::[0-9]+)?")


def key_holder() -> ApiKeyRow | None:
    """The request's API key, if it has a valid one."""
    scheme, _, key = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        return None
    caller = current_worker().authenticator.holder(key.strip())
    if caller:
        log_fields()["key"] = caller.id
    return caller


def authorise(roles: Sequence[Role]) -> ApiKeyRow:
    """The request's API key, which must have one of these roles."""
    caller = key_holder()
    if caller is None:
        raise HttpError(401, "unauthorized", "send a valid API key, as `Authorization: Bearer KEY`")
    if caller.role not in roles:
        raise HttpError(
            403, "forbidden", f"this needs the role {' or '.join(roles)}, and the key's is {caller.role}"
        )
    return caller


def caller_network() -> str:
    """The caller's IPv4 address, or its IPv6 /64, since one subscriber has all of that."""
    address = _address()
    if with_port := _WITH_PORT.fullmatch(address):
        address = with_port[1] or with_port[2]
    try:
        ipv6 = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(ipv6.ipv4_mapped or ipaddress.IPv6Network((int(ipv6), 64), strict=False))


def _address() -> str:
    """Each proxy adds its caller's address to the end of a list, so only the last few can be trusted."""
    settings = current_worker().node.settings
    listed = request.headers.get(settings.address_header)
    addresses = listed.split(",") if listed else []
    if 0 < settings.proxies <= len(addresses):
        return addresses[-settings.proxies].strip()
    return request.remote_addr or ""
