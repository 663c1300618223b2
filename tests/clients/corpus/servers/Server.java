import java.io.*;
import java.net.*;
import java.util.*;

public class Server implements Runnable {
    static final Map<String, int[]> board = new HashMap<>();
    static final Random random = new Random();

    final Socket socket;
    final String name;
    Integer secret;
    int low, high, attempts;

    Server(Socket socket, String name) {
        this.socket = socket;
        this.name = name;
    }

    static synchronized void record(String name, int points) {
        int[] row = board.computeIfAbsent(name, key -> new int[2]);
        row[0] += points;
        row[1]++;
    }

    static synchronized String top() {
        List<String> names = new ArrayList<>(board.keySet());
        names.sort(Comparator.comparing(name -> -board.get(name)[0]));
        StringBuilder text = new StringBuilder();
        int rank = 0;
        for (String name : names) {
            int[] row = board.get(name);
            text.append("ROW rank=" + ++rank + " name=" + name + " score=" + row[0] + " rounds=" + row[1] + "\n");
        }
        return text + "END";
    }

    String start(int min, int max) {
        if (min > max) return "ERR code=bad_range";
        low = min;
        high = max;
        attempts = 0;
        secret = min + random.nextInt(max - min + 1);
        return "OK min=" + min + " max=" + max;
    }

    String guess(String word) {
        if (secret == null) return "ERR code=no_game";
        int guess;
        try {
            guess = Integer.parseInt(word);
        } catch (NumberFormatException e) {
            return "ERR code=not_integer";
        }
        if (guess < low || guess > high) return "ERR code=out_of_range";
        String keys = " guess=" + guess + " attempts=" + ++attempts;
        if (guess != secret) return (guess < secret ? "HIGHER" : "LOWER") + keys;
        secret = null;
        if (low == 1 && high == 100) record(name, 8 - attempts);
        return "CORRECT" + keys;
    }

    String answer(String line) {
        if (line.length() > 1024) return "ERR code=line_too_long";
        String[] words = line.split(" ");
        if (words[0].equals("NEW")) return start(Integer.parseInt(words[2]), Integer.parseInt(words[3]));
        if (words[0].equals("GUESS")) return guess(words[1]);
        if (words[0].equals("TOP")) return top();
        return words[0].equals("QUIT") ? "BYE" : "ERR code=unknown_command";
    }

    public void run() {
        try (socket) {
            BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream()));
            PrintWriter out = new PrintWriter(socket.getOutputStream(), true);
            out.println("HELLO name=" + name);
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                String reply = answer(line);
                out.println(reply);
                if (reply.equals("BYE")) break;
            }
        } catch (IOException e) {
            System.err.println(name + " is gone: " + e);
        }
    }

    public static void main(String[] args) throws IOException {
        ServerSocket listener = new ServerSocket(Integer.parseInt(args[0]), 50, InetAddress.getLoopbackAddress());
        for (int visitors = 1; ; visitors++) {
            new Thread(new Server(listener.accept(), "player-" + visitors)).start();
        }
    }
}
