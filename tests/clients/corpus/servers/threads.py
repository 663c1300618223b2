# This follows game.py.
# ruff: noqa: F821
def send(connection, reply):
    connection.sendall(f"{reply}\n".encode())


def serve(connection, name):
    player = Player(name)
    with connection:
        send(connection, f"HELLO name={name}")
        while data := connection.recv(1024):
            for line in player.lines(data):
                reply = player.answer(line)
                send(connection, reply)
                if reply == "BYE":
                    return


visitors = 0
while True:
    connection, address = listener.accept()
    visitors += 1
    name = f"player-{visitors}"
    threading.Thread(target=serve, args=(connection, name), daemon=True).start()
