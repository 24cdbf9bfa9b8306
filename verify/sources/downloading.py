"""From an address to a folder that holds a usable release. No token comes out of here."""

import re
from dataclasses import replace
from pathlib import Path

from verify.release.opened import Release
from verify.sources.addresses import Link
from verify.sources.hosts.host import Address
from verify.sources.layout import Found, Wish
from verify.sources.links import follow_link
from verify.sources.listings import search_listing
from verify.sources.tokens import HIDDEN
from verify.sources.transfer import Client
from verify.terms.errors import VerifyError

_ODD_REPLY = (KeyError, IndexError, TypeError, AttributeError, ValueError, OverflowError)


def download(address: Address | Link, wish: Wish, scratch: Path) -> Found:
    token = "" if isinstance(address, Link) else address.token
    if token == HIDDEN or re.search(rf"={HIDDEN}\b|//{HIDDEN}@", address.url):
        raise VerifyError(f"Put the link's token back in place of {HIDDEN}: {wish.source}")
    client = Client(scratch, wish.access)
    try:
        with client.session:
            if isinstance(address, Link):
                found = follow_link(address.target, client, wish)
            else:
                found = _from_host(address, client, wish)
        Release.from_folder(found.root, wish.source)  # What cannot be opened is not cached.
    except VerifyError as error:
        error.args = (client.hidden(str(error)),)
        raise error from None
    notes = [replace(note, message=client.hidden(note.message)) for note in found.notes]
    return found._replace(notes=notes)


def _from_host(address: Address, client: Client, wish: Wish) -> Found:
    try:
        return search_listing(address.list_files(client), client, wish)
    except _ODD_REPLY as error:
        raise VerifyError(
            f"{address.url} did not answer as {address.SERVICE} does ({error!r})."
        ) from None
