"""Makes the images of the cases: any size, in each encoding that a header reader can get wrong."""

import base64
import io
import struct
import zlib
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from PIL import Image

from ..routes.messages_format import to_block
from ..schemas import Json

Size = tuple[int, int]
MAX_PIXELS = 16_000_000
MAX_BILEVEL_PIXELS = 200_000_000  # that encoding is written without holding the image
MAX_PADDING = 24 << 20


def image_part(
    anthropic: bool, /, size: Any = None, encoding: str = "png", padding: int = 0, url: str = "", detail: str = ""
) -> Json:
    image = {"url": url or _data_url(tuple(size), encoding, padding), **({"detail": detail} if detail else {})}
    part = {"type": "image_url", "image_url": image}
    return to_block(part) if anthropic else part


@lru_cache(64)
def _data_url(size: Size, encoding: str, padding: int) -> str:
    data = base64.b64encode(image_file(size, encoding, padding)).decode()
    return f"data:image/{encoding.partition('-')[0]};base64,{data}"


@lru_cache(8)
def image_file(size: Size, encoding: str, padding: int = 0) -> bytes:
    if encoding not in ENCODINGS:
        raise ValueError(f"the encodings are {', '.join(ENCODINGS)}")
    if size[0] * size[1] > (MAX_BILEVEL_PIXELS if encoding == "png-bilevel" else MAX_PIXELS):
        raise ValueError(f"at most {MAX_PIXELS:,} pixels, or {MAX_BILEVEL_PIXELS:,} with the encoding png-bilevel")
    if padding > MAX_PADDING:
        raise ValueError(f"at most {MAX_PADDING:,} bytes of padding")
    data = ENCODINGS[encoding](size)
    if not padding:
        return data
    if encoding.startswith("png"):
        return data[:33] + _chunk(b"paDd", bytes(padding)) + data[33:]
    if not encoding.startswith("jpeg"):
        raise ValueError("only PNG and JPEG take padding")
    # Comments ahead of the size, which a reader of just the first kilobytes never reaches.
    comments = b"".join(_segment(0xFE, b" " * min(60_000, padding - at)) for at in range(0, padding, 60_000))
    return _after_first_segment(data, comments)


def _saved(kind: str, mode: str, size: Size, animated: bool = False, **options: Any) -> bytes:
    if animated:
        options |= {"save_all": True, "append_images": [Image.new(mode, size, "white")]}
    file = io.BytesIO()
    try:
        Image.new(mode, size).save(file, kind, **options)
    except OSError as error:
        raise ValueError(error) from None
    return file.getvalue()


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def _segment(marker: int, data: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data


def _segment_end(data: bytes, start: int) -> int:
    return start + 2 + int.from_bytes(data[start + 2 : start + 4])


def _after_first_segment(data: bytes, inserted: bytes) -> bytes:
    at = _segment_end(data, 2)
    return data[:at] + inserted + data[at:]


def _interlaced_png(size: Size) -> bytes:
    """Pillow writes no Adam7. In a black image, each of its seven passes is only zeros."""
    passes = (0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)
    grids = [(len(range(x, size[0], across)), len(range(y, size[1], down))) for x, y, across, down in passes]
    return _black_png(size, 8, True, sum((columns + 1) * rows for columns, rows in grids if columns))


def _bilevel_png(size: Size) -> bytes:
    """For huge sizes, where Pillow would take a byte a pixel."""
    return _black_png(size, 1, False, size[1] * (1 + (size[0] + 7) // 8))


def _black_png(size: Size, depth: int, interlaced: bool, zeros: int) -> bytes:
    header = struct.pack(">IIBBBBB", *size, depth, 0, 0, 0, interlaced)
    chunks = {b"IHDR": header, b"IDAT": zlib.compress(bytes(zeros)), b"IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(_chunk(*chunk) for chunk in chunks.items())


def _jpeg_with_thumbnail(size: Size) -> bytes:
    """As a camera writes it: the first size in the file is that of the Exif thumbnail."""
    thumbnail = _saved("JPEG", "RGB", (16, 16))
    directories = struct.pack("<IHI H HHII HHII I", 8, 0, 14, 2, 0x201, 4, 1, 44, 0x202, 4, 1, len(thumbnail), 0)
    return _after_first_segment(_saved("JPEG", "RGB", size), _segment(0xE1, b"Exif\0\0II*\0" + directories + thumbnail))


def _jpeg_tables_first(size: Size) -> bytes:
    """The Huffman tables' marker lies among those of the frame headers, and here comes before the real one."""
    data = _saved("JPEG", "RGB", size)
    frame = data.index(b"\xff\xc0")
    tables, scan = _segment_end(data, frame), data.index(b"\xff\xda")
    return data[:frame] + data[tables:scan] + data[frame:tables] + data[scan:]


ENCODINGS: dict[str, Callable[[Size], bytes]] = {
    "png": partial(_saved, "PNG", "RGB"),
    "png-bilevel": _bilevel_png,
    "png-palette": partial(_saved, "PNG", "P"),
    "png-alpha": partial(_saved, "PNG", "RGBA"),
    "png-16-bit": partial(_saved, "PNG", "I;16"),
    "png-interlaced": _interlaced_png,
    "png-animated": partial(_saved, "PNG", "RGB", animated=True),
    "jpeg": partial(_saved, "JPEG", "RGB"),
    "jpeg-progressive": partial(_saved, "JPEG", "RGB", progressive=True),
    "jpeg-grey": partial(_saved, "JPEG", "L"),
    "jpeg-cmyk": partial(_saved, "JPEG", "CMYK"),
    "jpeg-thumbnail": _jpeg_with_thumbnail,
    "jpeg-tables-first": _jpeg_tables_first,
    "gif": partial(_saved, "GIF", "P"),
    "gif-animated": partial(_saved, "GIF", "L", animated=True),
    "webp-lossy": partial(_saved, "WEBP", "RGB", method=0),
    "webp-lossless": partial(_saved, "WEBP", "RGB", lossless=True, method=0),
    "webp-alpha": partial(_saved, "WEBP", "RGBA", method=0),
    "webp-animated": partial(_saved, "WEBP", "RGB", animated=True, method=0),
}
