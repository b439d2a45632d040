"""The secrets in the judges' links to a served session. They are kept with the key, a file each."""

import secrets
from pathlib import Path

from adjudica.base.outputs import atomic_file
from adjudica.session.folder import Session
from adjudica.session.ledger import journal_name
from adjudica.store.disk import reading, sync, writing

_SECRET_BYTES = 20


def links_folder(session: Session) -> Path:
    return session.key_folders[0] / "links"


def stored_secret(session: Session, judge: str) -> str | None:
    """Return the secret in a judge's link, or None if they have no link."""
    path = _secret_file(session, judge)
    with reading(path):
        try:
            secret = path.read_text("ascii", "replace")
        except FileNotFoundError:
            return None
    # A file that was cut short must not become a link that is easy to guess.
    return secret if len(secret) == 2 * _SECRET_BYTES and secret.isalnum() else None


def issue_secrets(session: Session) -> dict[str, str]:
    """Return each judge's secret, after making one for each judge who has none."""
    session.require_owner()
    return {
        judge: stored_secret(session, judge) or _issue(session, judge) for judge in session.judges
    }


def revoke_secret(session: Session, judge: str) -> bool:
    """End a judge's link for good, and return whether they had one."""
    session.require_owner()
    path = _secret_file(session, judge)
    with writing(path):
        if had_link := path.exists():
            path.unlink()
            sync(path.parent)
    return had_link


def _issue(session: Session, judge: str) -> str:
    # In hexadecimal, as mail and chat programs cut a link short at a final dash or underscore.
    path, secret = _secret_file(session, judge), secrets.token_hex(_SECRET_BYTES)
    with writing(path):
        path.parent.mkdir(0o700, exist_ok=True)
        with atomic_file(path, private=True) as draft:
            draft.write_text(secret, "ascii")
            sync(draft)
        sync(path.parent)
    return secret


def _secret_file(session: Session, judge: str) -> Path:
    return (links_folder(session) / journal_name("judge", judge)).with_suffix(".txt")
