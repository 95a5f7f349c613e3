"""How much one call may ask for. Each limit lies well above what a review needs."""

from numbers import Integral

from paribus.explain_core.utils.errors import ParibusError

#: How many neighbours a question is about, unless the user says.
DEFAULT_K = 50
MAX_GRID_POINTS = 10_001
MAX_PROFILE_POINTS = 50_000_000


def whole_number(name: str, value: object, least: int, most: int | None = None) -> int:
    """`value` as an int, or an error that says what `name` may be."""
    whole = int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
    if whole is None or whole < least or (most is not None and whole > most):
        allowed = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
        raise ParibusError(f"{name} must be a whole number {allowed}, not {value if whole else repr(value)}.")
    return whole
