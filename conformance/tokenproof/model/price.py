"""What tokens cost."""

from contextlib import suppress
from decimal import Decimal, InvalidOperation

from ..errors import SetupError
from ..text import printable


def read_price(given: str | float | Decimal) -> Decimal:
    """The price of a million tokens."""
    with suppress(InvalidOperation):
        if 0 <= (price := Decimal(str(given))) < 10**12:
            return price
    raise SetupError(f"--price takes a number such as 0.35, not '{printable(str(given))}'")


def cost(tokens: int, price: Decimal) -> float:
    return float(tokens * price / 1_000_000)


def money(amount: float, signed: bool = False) -> str:
    """With all of its digits and no exponent, as one prompt costs very little."""
    return format(Decimal(repr(amount)).normalize(), "+f" if signed and amount else "f")
