"""What an image weighs."""

import base64
import http.client
import io
import json
import math
from contextlib import closing, suppress
from dataclasses import replace
from urllib.parse import urlsplit

import PIL.Image

from tokenproof_reference.conversation import Conversation, Image
from tokenproof_reference.images import image_size, image_tokens

from ..changes import bodies, conversations, counting, each_block, holders, refuse
from ..kit import CT, TAGGED, TK
from .fault import Fault, under

PNG, JPEG, GIF, WEBP = b"\x89PNG", b"\xff\xd8", b"GIF", b"RIFF"


def is_linked(image):
    return image.url.lower().startswith("http")


def encoded(image):
    return image.base64 or image.url.partition(",")[2]


def data_of(image):
    if not (image.base64 or ";base64," in image.url):
        return b""
    return base64.b64decode(encoded(image).replace("-", "+").replace("_", "/"), padded=False)


def patches(width, height, side=28):
    return math.ceil(width / side) * math.ceil(height / side)


def weighed(weigh, when, **where):
    def count(chat, model):
        weights = [(image, image_tokens(image)) for image in chat.images]  # refuses an unreadable image first
        return model.count(replace(chat, images=[])) + sum(weigh(i) if when(i) else true for i, true in weights)

    return counting(count, Conversation, **where)


def inline(weigh, **where):
    return weighed(weigh, lambda image: not is_linked(image), **where)


def by_size(formula, **where):
    return inline(lambda image: formula(*image_size(image)), **where)


def linked(weigh, **where):
    return weighed(weigh, is_linked, **where)


def misread(when, weigh=lambda image: 1024):
    """The files for which `when(bytes)` holds get a fallback weight."""
    return weighed(weigh, lambda image: not is_linked(image) and when(data_of(image)))


def unreadable(image):
    refuse(400, f"cannot read the image at {image.place}")


def shrunk(width, height):
    scale = min(1, 2048 / max(width, height))
    return patches(width * scale, height * scale)


def is_progressive(data):
    with suppress(OSError, PIL.Image.DecompressionBombError):
        return data.startswith(JPEG) and "progressive" in PIL.Image.open(io.BytesIO(data)).info
    return False


def has_late_frame_header(data):
    return data.startswith(JPEG) and not any(marker in data[:4096] for marker in (b"\xff\xc0", b"\xff\xc2"))


def result_as_json(block):
    content = block.get("content")
    if isinstance(content, list) and any(inner["type"] == "image" for inner in content):
        block["content"] = json.dumps(content)


def tool_images_lost(body):
    for holder in holders(body):
        if holder.get("role", "tool") == "tool" and isinstance(holder.get("content"), list):
            holder["content"] = [part for part in holder["content"] if part["type"] not in ("image", "image_url")]


def images_kept(how_many):
    def edit(block):
        if isinstance(block.get("content"), list):
            for image in [inner for inner in block["content"] if inner["type"] == "image"][how_many(block) :]:
                block["content"].remove(image)

    return edit


def links_merged_by_path(chat):
    first = {image.url.partition("?")[0]: image.url for image in reversed(chat.images) if is_linked(image)}
    chat.images = [image for image in chat.images if not is_linked(image) or image.url in first.values()]


def low_detail_is_flat(block):
    if isinstance(block["image_url"], dict) and block["image_url"].get("detail") == "low":
        block["image_url"] = "https://flat.invalid"


def placeholder_left(body):
    for holder in holders(body):
        content = holder.get("content")
        if isinstance(content, list):
            content += [{"type": "text", "text": "[image]"} for part in content if part["type"].startswith("image")]


def fetch(image, method="GET"):
    """Only a listener on 127.0.0.1 is contacted: no name is resolved, and no redirect or proxy is followed."""
    with suppress(OSError, ValueError, http.client.HTTPException):
        url = urlsplit(image.url)
        if url.scheme == "http" and url.hostname == "127.0.0.1" and url.port:
            with closing(http.client.HTTPConnection("127.0.0.1", url.port, timeout=2)) as connection:
                connection.request(method, url.path or "/")
                return connection.getresponse().read(1 << 20)
    return b""


def downloaded_weight(image):
    data = fetch(image)
    return image_tokens(Image(image.place, base64=base64.b64encode(data).decode())) if data.startswith(PNG) else 1024


def contacts(method, **where):
    return conversations(lambda chat: [fetch(image, method) for image in chat.images], **where)


FAULTS = [
    *under(
        "image.patches",
        Fault("image-has-flat-price", by_size(lambda w, h: 85)),
        Fault("image-has-flat-price-for-one-model", by_size(lambda w, h: 1024, model=TAGGED)),
        Fault("patches-rounded-down", by_size(lambda w, h: (w // 28) * (h // 28))),
        Fault("patches-rounded-to-nearest", by_size(lambda w, h: max(1, round(w / 28)) * max(1, round(h / 28)))),
        Fault("patches-one-over-at-multiples", by_size(lambda w, h: (w // 28 + 1) * (h // 28 + 1))),
        Fault("patch-rows-rounded-down", by_size(lambda w, h: math.ceil(w / 28) * max(1, h // 28))),
        Fault("patches-from-area", by_size(lambda w, h: math.ceil(w * h / 784))),
        Fault("patches-of-32-pixels", by_size(lambda w, h: patches(w, h, 32))),
        Fault("anthropic-formula-on-ct", by_size(lambda w, h: math.ceil(w * h / 750), on=CT)),
        Fault("image-taken-for-square", by_size(lambda w, h: patches(w, w))),
        Fault("large-image-scaled-down", by_size(shrunk)),
        Fault("image-has-minimum-of-four", by_size(lambda w, h: max(4, patches(w, h)))),
        Fault("image-capped-at-16384", by_size(lambda w, h: min(16_384, patches(w, h)))),
        Fault("data-url-priced-as-link", inline(lambda image: 1024, on=TK)),
        Fault("file-size-adds-to-weight", inline(lambda image: image_tokens(image) + len(encoded(image)) // 10_000)),
        Fault("base64-in-result-counted-as-text", each_block("tool_result", result_as_json, CT)),
        Fault("image-in-result-left-out", bodies(tool_images_lost)),
        Fault("only-first-image", conversations(lambda chat: setattr(chat, "images", chat.images[:1]))),
        Fault(
            "same-image-counted-once",
            conversations(lambda c: setattr(c, "images", list({i[1:]: i for i in c.images}.values()))),
        ),
        Fault("huge-image-priced-as-link", by_size(lambda w, h: 1024 if w * h > 178_956_970 else patches(w, h))),
        Fault("one-image-for-each-result", each_block("tool_result", images_kept(lambda _: 1), CT)),
        Fault(
            "images-lost-from-failed-results",
            each_block("tool_result", images_kept(lambda b: 0 if b.get("is_error") else 99), CT),
        ),
        Fault("jpeg-not-measured", misread(lambda data: data.startswith(JPEG))),
        Fault("progressive-jpeg-not-measured", misread(is_progressive)),
        Fault("jpeg-header-sought-in-first-4k", misread(has_late_frame_header)),
        Fault("palette-png-refused", misread(lambda data: data.startswith(PNG) and data[25] == 3, unreadable)),
        Fault("tiny-file-refused", misread(lambda data: len(data) < 100, unreadable)),
    ),
    *under(
        "image.forms",
        Fault("gif-refused", misread(lambda data: data.startswith(GIF), unreadable)),
        Fault("old-gif-not-measured", misread(lambda data: data.startswith(b"GIF87a"))),
        Fault("webp-not-measured", misread(lambda data: data.startswith(WEBP))),
        Fault("lossy-webp-not-measured", misread(lambda data: data[8:16] == b"WEBPVP8 ")),
        Fault("extended-webp-not-measured", misread(lambda data: data[8:16] == b"WEBPVP8X")),
        Fault(
            "lossless-webp-one-pixel-short",
            misread(lambda data: data[8:16] == b"WEBPVP8L", lambda i: patches(*(side - 1 for side in image_size(i)))),
        ),
        Fault("low-detail-has-flat-price", each_block("image_url", low_detail_is_flat, TK)),
    ),
    *under(
        "image.adds-exactly",
        Fault("image-markers-counted", weighed(lambda image: image_tokens(image) + 2, lambda _: True)),
        Fault("image-marker-counted-on-ct", weighed(lambda image: image_tokens(image) + 1, lambda _: True, on=CT)),
        Fault("image-placeholder-left-in-text", bodies(placeholder_left)),
    ),
    *under(
        "image.url",
        Fault("links-merged-by-path", conversations(links_merged_by_path)),
        Fault("linked-image-is-free", linked(lambda _: 0)),
        Fault("linked-image-counts-1000", linked(lambda _: 1000)),
        Fault("linked-image-counts-1036-on-ct", linked(lambda _: 1036, on=CT)),
        Fault("link-text-counted-too", linked(lambda image: 1024 + len(image.url) // 4)),
        Fault("linked-image-refused-on-ct", linked(unreadable, on=CT)),
        Fault("plain-http-link-refused", weighed(unreadable, lambda image: image.url.startswith("http://"))),
    ),
    *under(
        "image.not-fetched",
        Fault("linked-image-downloaded", linked(downloaded_weight)),
        Fault("linked-image-prefetched-on-ct", contacts("GET", on=CT)),
        Fault("link-checked-with-head-on-tk", contacts("HEAD", on=TK)),
    ),
]
