"""What an image weighs. Only its header is read, and no URL is fetched."""

import base64
import io
import re
from urllib.parse import unquote_to_bytes

lazy import imagesize

from .conversation import Image
from .errors import ApiError

PATCH = 28
LINKED_IMAGE_TOKENS = 1024
_SIGNATURES = re.compile(rb"\x89PNG\r\n\x1a\n|\xff\xd8|GIF8[79]a|RIFF....WEBP", re.DOTALL)


def image_tokens(image: Image) -> int:
    if image.url[:8].lower().startswith(("http://", "https://")):
        return LINKED_IMAGE_TOKENS
    width, height = image_size(image)
    return -(-width // PATCH) * -(-height // PATCH)


def image_size(image: Image) -> tuple[int, int]:
    try:
        data = _bytes(image)
        if not _SIGNATURES.match(data):
            raise ValueError("it is not a PNG, JPEG, GIF or WebP file")
        width, height = imagesize.get(io.BytesIO(data), exif_rotation=False)
        if width <= 0 or height <= 0:
            raise ValueError("its header gives no size")
    except ValueError as error:
        raise ApiError(400, f"cannot read the image at {image.place}: {error}") from None
    return width, height


def _bytes(image: Image) -> bytes:
    encoded = image.base64
    if not encoded:
        header, _, encoded = image.url.partition(",")
        if not header.lower().startswith("data:"):
            raise ValueError("send base64 data, a data: URL or an http(s) URL")
        if not header.lower().endswith(";base64"):
            return unquote_to_bytes(encoded)
    # Clients leave out the padding and use the URL-safe alphabet.
    return base64.b64decode(encoded.replace("-", "+").replace("_", "/"), padded=False)
