"""Runs in Dynamo's environment, inside a new network namespace: peer_dynamo.py LISTENER ALIAS FOLDER.

LISTENER is the descriptor of a socket that listens on the loopback outside. It is the only way in.
"""

import asyncio
import os
import socket
import subprocess
import sys
from contextlib import closing, suppress

HOST, PORT = "127.0.0.1", 8000


async def copy(reader, writer):
    with closing(writer), suppress(OSError):
        while data := await reader.read(2**16):
            writer.write(data)
            await writer.drain()


async def relay(client_reader, client_writer):
    with closing(client_writer), suppress(ConnectionRefusedError):  # the front end may still be starting
        server_reader, server_writer = await asyncio.open_connection(HOST, PORT)
        await asyncio.gather(copy(client_reader, server_writer), copy(server_reader, client_writer))


async def start(module, *options):
    environment = os.environ | {"DYN_FILE_KV": os.path.abspath("discovery")}
    command = [sys.executable, "-m", module, "--discovery-backend", "file", *options]
    return await asyncio.create_subprocess_exec(*command, env=environment)


async def main(listener, alias, folder):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    processes = [
        await start("dynamo.frontend", "--http-host", HOST, "--http-port", str(PORT), "--enable-anthropic-api"),
        await start("dynamo.mocker", "--model-path", folder, "--model-name", alias, "--speedup-ratio", "1000"),
    ]
    await asyncio.start_server(relay, sock=socket.socket(fileno=int(listener)))
    await asyncio.wait([asyncio.create_task(p.wait()) for p in processes], return_when=asyncio.FIRST_COMPLETED)
    sys.exit("a process of Dynamo has ended")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
