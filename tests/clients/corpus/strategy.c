static void find_secret(long long low, long long high) {
    for (;;) {
        long long guess = low + (high - low) / 2;
        const char *answer = ask("GUESS %lld", guess);
        if (strcmp(answer, "CORRECT") == 0)
            return;
        if (strcmp(answer, "HIGHER") == 0)
            low = guess + 1;
        else
            high = guess - 1;
    }
}

static void answer_guesses(long long secret) {
    long long asked;
    do
        asked = number("guess");
    while (strcmp(ask("FEEDBACK %c", secret > asked ? 'h' : secret < asked ? 'l' : 'c'), "ASK") == 0);
}

static void play_moves(void) {
    long long moves = number("moves");
    for (long long move = 0; move < moves; move++)
        send_command("MOVE 0");
    for (long long move = 0; move < moves; move++)
        read_reply();
}

static void find_secret_despite_lies(long long low, long long high) {
    find_secret(low, high);
}
