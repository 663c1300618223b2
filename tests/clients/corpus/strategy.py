def find_secret(server, low, high):
    while True:
        guess = (low + high) // 2
        status = server.ask(f"GUESS {guess}")
        if status == "CORRECT":
            return
        if status == "HIGHER":
            low = guess + 1
        else:
            high = guess - 1


def answer_guesses(server, secret):
    status = "ASK"
    while status == "ASK":
        asked = server.number("guess")
        answer = "higher" if secret > asked else "lower" if secret < asked else "correct"
        status = server.ask(f"FEEDBACK {answer}")


def play_moves(server):
    moves = server.number("moves")
    for _ in range(moves):
        server.send("MOVE 0")
    for _ in range(moves):
        server.read_reply()


def after(spans, guess, status):
    """Each span is (first, last, lies left). The answer costs those on its wrong side a lie."""
    below = [(first, min(last, guess - 1), left - (status == "HIGHER")) for first, last, left in spans]
    above = [(max(first, guess + 1), last, left - (status == "LOWER")) for first, last, left in spans]
    return [(first, last, left) for first, last, left in below + above if first <= last and left >= 0]


def weight(spans, to_go):
    return sum((last - first + 1) * (1 + left * to_go) for first, last, left in spans)


def balanced_guess(spans, to_go):
    def weights(guess):
        return [weight(after(spans, guess, status), to_go) for status in ("HIGHER", "LOWER")]

    tried = []
    for first, last, _ in spans:
        while last - first > 1:
            middle = (first + last) // 2
            higher, lower = weights(middle)
            first, last = (middle, last) if higher > lower else (first, middle)
        tried += [first, last]
    return min(tried, key=lambda guess: max(weights(guess)))


def find_secret_despite_lies(server, low, high):
    spans, to_go = [(low, high, 1)], server.number("par")
    while True:
        to_go -= 1
        guess = balanced_guess(spans, to_go)
        said = server.ask(f"GUESS {guess}")
        if said == "CORRECT":
            break
        spans = after(spans, guess, said)
