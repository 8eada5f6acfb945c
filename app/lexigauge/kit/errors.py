"""Errors that a caller can act on. Each message says where, what, and what to do."""


class LexigaugeError(Exception):
    """A failure whose message is fit to show to the user."""


class InvalidInputError(LexigaugeError, ValueError):
    """The request, file or argument is wrong."""


class TooLargeError(InvalidInputError):
    """The input is past a stated limit."""


class UnsupportedFormatError(InvalidInputError):
    """The file is of a kind that is not read."""


class NotFoundError(LexigaugeError):
    """The thing does not exist, or the caller may not know that it does."""


class ConflictError(LexigaugeError):
    """The request contradicts what is stored."""


class UnauthenticatedError(LexigaugeError):
    """The credential is missing, unknown, expired or revoked."""


class ForbiddenError(LexigaugeError):
    """The caller is known but may not do this."""


class RateLimitedError(LexigaugeError):
    """The caller sends requests faster than the stated limit."""


class UnavailableError(LexigaugeError):
    """Something the request needs is down or busy; the same request may succeed later."""


class DatabaseUnavailableError(UnavailableError):
    """The database is down, full or too busy."""


class DatabaseUnreachableError(DatabaseUnavailableError):
    """No connection could be made or kept. The message may name a host and a role, so it is for the operator."""
