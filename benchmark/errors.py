"""Errors that reach the user as a message, not as a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Something that the user can put right: a name, a file, a setting."""


class Unavailable(InputError):
    """Data or weights that are not on this machine and cannot be fetched."""


class Incompatible(InputError):
    """A combination that cannot work. The planner skips it and gives the reason."""


class CannotWrite(InputError):
    """A full disk or a read-only folder. It stops a run, since it is no entry's fault."""


def unknown(what: str, name: str, known: Iterable[str], where: str = "") -> InputError:
    """A one-line error that offers the nearest known name."""
    by_folded = {option.casefold(): option for option in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1, cutoff=0)
    hint = f"Did you mean {by_folded[nearest[0]]!r}?" if nearest else "There are none."
    return InputError(f"Unknown {what} {name!r}{where}. {hint}")


def listing(items: Iterable[object], most: int = 10, separator: str = ", ") -> str:
    """The first few items, and how many more there are."""
    texts = [str(item) for item in items]
    more = [f"and {len(texts) - most:,} more"] if len(texts) > most else []
    return separator.join(texts[:most] + more)


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
