"""Python's asyncio serves TCP on the loopback interface and Unix sockets, and talks to a child through pipes."""

import asyncio
import subprocess


async def shout(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    writer.write((await reader.read()).upper())
    await writer.drain()
    writer.close()


async def ask(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> int:
    writer.write(b"ab" * 200_000)
    writer.write_eof()
    reply = await reader.read()
    writer.close()
    return reply.count(b"AB")


async def main() -> None:
    async with await asyncio.start_server(shout, "127.0.0.1", 0) as server:
        address = server.sockets[0].getsockname()
        connections = [await asyncio.open_connection(*address) for _ in range(5)]
        print(await asyncio.gather(*(ask(*connection) for connection in connections)))
    async with await asyncio.start_unix_server(shout, "socket"):
        print(await ask(*await asyncio.open_unix_connection("socket")))
    child = await asyncio.create_subprocess_exec("wc", "-c", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    print(await child.communicate(bytes(300_000)), child.returncode)


asyncio.run(main())
