# This follows game.py.
# ruff: noqa: F821
import select

players, unsent, leaving = {}, {}, set()


def drop(connection):
    del players[connection], unsent[connection]
    leaving.discard(connection)
    connection.close()


def receive(connection):
    data = connection.recv(4096)
    if not data:
        leaving.add(connection)
    for line in players[connection].lines(data):
        reply = players[connection].answer(line)
        unsent[connection] += f"{reply}\n".encode()
        if reply == "BYE":
            leaving.add(connection)
            break


visitors = 0
while True:
    # A client with unsent replies is not read, so its replies cannot pile up.
    readers = [connection for connection in players if not unsent[connection]]
    writers = [connection for connection in players if unsent[connection]]
    readable, writable, _ = select.select([listener, *readers], writers, [])
    for connection in readable + writable:
        if connection is listener:
            connection, address = listener.accept()
            connection.setblocking(False)
            visitors += 1
            players[connection] = Player(f"player-{visitors}")
            unsent[connection] = f"HELLO name=player-{visitors}\n".encode()
            continue
        try:
            if unsent[connection]:
                unsent[connection] = unsent[connection][connection.send(unsent[connection]) :]
            else:
                receive(connection)
        except ConnectionError:
            drop(connection)
        if connection in leaving and not unsent[connection]:
            drop(connection)
