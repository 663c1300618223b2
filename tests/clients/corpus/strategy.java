    void findSecret(long low, long high) throws IOException {
        while (true) {
            long guess = (low + high) / 2;
            String answer = ask("GUESS " + guess);
            if (answer.equals("CORRECT")) {
                return;
            } else if (answer.equals("HIGHER")) {
                low = guess + 1;
            } else {
                high = guess - 1;
            }
        }
    }

    void answerGuesses(long secret) throws IOException {
        long asked;
        do {
            asked = number("guess");
        } while (ask("FEEDBACK " + (secret > asked ? "h" : secret < asked ? "l" : "c")).equals("ASK"));
    }

    void playMoves() throws IOException {
        int moves = (int) number("moves");
        send("MOVE 0\n".repeat(moves).trim());
        for (int move = 0; move < moves; move++) {
            readReply();
        }
    }

    void findSecretDespiteLies(long low, long high) throws IOException {
        findSecret(low, high);
    }
