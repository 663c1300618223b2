# This follows game.py.
# ruff: noqa: F821
import asyncio
import itertools

visitors = itertools.count(1)


async def serve(reader, writer):
    player = Player(f"player-{next(visitors)}")
    try:
        writer.write(f"HELLO name={player.name}\n".encode())
        while data := await reader.read(4096):
            for line in player.lines(data):
                reply = player.answer(line)
                writer.write(f"{reply}\n".encode())
                await writer.drain()
                if reply == "BYE":
                    return
    except ConnectionError:
        pass
    finally:
        writer.close()


async def main():
    server = await asyncio.start_server(serve, sock=listener)
    await server.serve_forever()


asyncio.run(main())
