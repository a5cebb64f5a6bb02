"""Byte-level vocabularies spell each unprintable byte as a character from U+0100 up."""

_CHARACTERS = {byte: 256 + index for index, byte in enumerate([*range(33), *range(127, 161), 173])}
_BYTES = {character: byte for byte, character in _CHARACTERS.items()}


def spelling(token: bytes) -> str:
    return token.decode("latin-1").translate(_CHARACTERS)


def bytes_of(spelt: str) -> bytes:
    """Raises UnicodeError for a spelling in another alphabet."""
    return spelt.translate(_BYTES).encode("latin-1")
