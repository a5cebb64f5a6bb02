"""A loopback TCP proxy that puts a server far away. It adds latency, and does not limit bandwidth."""

import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit


async def _relay(source: asyncio.StreamReader, sink: asyncio.StreamWriter, delay: float, not_before: float = 0) -> None:
    """Pieces are on their way together, as on a wire: the delay is not paid once for each."""
    on_the_way: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

    async def receive() -> None:
        with suppress(OSError):
            while piece := await source.read(1 << 20):
                on_the_way.put_nowait((max(time.monotonic(), not_before) + delay, piece))
        on_the_way.put_nowait((time.monotonic() + delay, b""))

    receiving = asyncio.create_task(receive())
    with suppress(OSError):
        while True:
            due, piece = await on_the_way.get()
            await asyncio.sleep(due - time.monotonic())
            if not piece:
                sink.write_eof()
                break
            sink.write(piece)
            await sink.drain()
    await receiving


@contextmanager
def delayed(url: str, round_trip: float) -> Iterator[str]:
    """The URL of the same server, `round_trip` seconds away. A new connection pays once more, for its handshake."""
    one_way = round_trip / 2

    async def connect(from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        connected = time.monotonic() + round_trip
        from_server, to_server = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
        up, down = _relay(from_client, to_server, one_way, connected), _relay(from_server, to_client, one_way)
        with suppress(asyncio.CancelledError):  # the proxy is closing
            await asyncio.gather(up, down)
        to_client.close()
        to_server.close()

    with asyncio.Runner() as runner:
        proxy, stop = runner.run(asyncio.start_server(connect, "127.0.0.1", 0, limit=1 << 20)), asyncio.Event()
        thread = threading.Thread(target=runner.run, args=(stop.wait(),))
        thread.start()
        try:
            yield f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        finally:
            runner.get_loop().call_soon_threadsafe(stop.set)
            thread.join()
            proxy.close()
