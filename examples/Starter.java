// A starter client for guessd. Your part is marked YOUR STRATEGY.
//
//     java Starter.java HOST PORT [TASK] [NAME PASSWORD]
//
// For TLS, set the variable GUESSD_CERT to the certificate file to trust, or to "system" for the usual ones.

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.HashMap;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

public class Starter {
    static final int MOST_ATTEMPTS = 100; // A search that has gone on for this long is stuck.

    // One read() may bring half a line, or two. readLine() waits for exactly one.
    private final BufferedReader fromServer;
    private final OutputStream toServer;
    private final Map<String, String> fields = new HashMap<>(); // The key=value words of the latest reply.

    Starter(Socket connection) throws IOException {
        fromServer = new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8));
        toServer = connection.getOutputStream();
    }

    /** Sends one command. The server waits for the line end, so it is added here. */
    void send(String command) throws IOException {
        toServer.write((command + "\n").getBytes(UTF_8));
    }

    /** Reads one reply, shows it, and returns its first word. */
    String readReply() throws IOException {
        String line;
        do {
            line = fromServer.readLine();
            if (line == null) {
                fail("The server closed the connection.");
            }
            System.out.println(line);
        } while (line.startsWith("#")); // A note is for you, and is no reply.
        String[] words = line.split("#", 2)[0].split(" ");
        fields.clear();
        for (String word : words) {
            String[] pair = word.split("=", 2);
            if (pair.length == 2) {
                fields.put(pair[0], pair[1]);
            }
        }
        // why= says that the round did not count. Without a task, other_game is to be expected.
        boolean hasFailed = fields.containsKey("why") && !fields.get("why").equals("other_game");
        if (words[0].equals("ERR") || words[0].equals("BYE") || hasFailed) {
            fail("Stopped by the server: " + line);
        }
        return words[0];
    }

    /** Sends one command, and returns the first word of its reply. */
    String ask(String command) throws IOException {
        send(command);
        String status = readReply();
        if ((status.equals("HIGHER") || status.equals("LOWER")) && number("attempts") >= MOST_ATTEMPTS) {
            ask("GIVEUP"); // The reply says what went wrong.
        }
        return status;
    }

    /** A number from the latest reply: number("max") is 100 after "OK min=1 max=100". */
    long number(String key) {
        if (!fields.containsKey(key)) {
            fail("The latest reply has no " + key + "=.");
        }
        return Long.parseLong(fields.get(key));
    }

    // ---------------------------------------- YOUR STRATEGY ----------------------------------------
    // Guess until the answer is CORRECT. HIGHER and LOWER say where the secret is.
    // Counting upward works, but takes far more attempts than par. Do better.
    void findSecret(long low, long high) throws IOException {
        for (long guess = low; guess <= high; guess++) {
            if (ask("GUESS " + guess).equals("CORRECT")) {
                return;
            }
        }
    }

    // The server's guess is number("guess"). Say where the secret is, until the reply is SOLVED.
    // The answers are higher, lower and correct. This one is seldom true.
    void answerGuesses(long secret) throws IOException {
        ask("FEEDBACK correct");
    }

    // Win every move in time. ask() waits for each reply, which is slow; send() does not.
    void playMoves() throws IOException {
        long moves = number("moves");
        for (long move = 0; move < moves; move++) {
            ask("MOVE 0");
        }
    }

    // Now number("lies") of the answers may be false.
    void findSecretDespiteLies(long low, long high) throws IOException {
        findSecret(low, high);
    }
    // ------------------------------------- END OF YOUR STRATEGY ------------------------------------

    void playRound(String command) throws IOException {
        if (ask(command).equals("ASK")) {
            answerGuesses(number("secret"));
        } else if ("none".equals(fields.get("game"))) {
            return; // The task was only to log in.
        } else if (fields.containsKey("opponent")) {
            playMoves();
        } else if (fields.containsKey("lies")) {
            findSecretDespiteLies(number("min"), number("max"));
        } else {
            findSecret(number("min"), number("max"));
        }
    }

    /** Plays rounds until the run is complete. The last reply of each says how far it is: run=3/20. */
    void playTask(String task) throws IOException {
        String[] run;
        do {
            playRound("NEW task=" + task);
            if (!fields.containsKey("run")) {
                ask("GIVEUP");
                fail("The strategy stopped before the round was over.");
            }
            run = fields.get("run").split("/");
        } while (!run[0].equals(run[1]));
        if (fields.containsKey("receipt")) { // The pass comes once this word has gone back.
            ask("PING " + fields.get("receipt"));
        }
    }

    static Socket connect(String host, int port) throws IOException, GeneralSecurityException {
        String certificate = System.getenv("GUESSD_CERT");
        if (certificate == null || certificate.isEmpty()) {
            return new Socket(host, port);
        }
        KeyStore trusted = null; // This stands for the usual certificates.
        if (!certificate.equals("system")) {
            trusted = KeyStore.getInstance(KeyStore.getDefaultType());
            trusted.load(null, null);
            try (FileInputStream file = new FileInputStream(certificate)) {
                trusted.setCertificateEntry("guessd", CertificateFactory.getInstance("X.509").generateCertificate(file));
            }
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        SSLSocket connection = (SSLSocket) context.getSocketFactory().createSocket(host, port);
        SSLParameters parameters = connection.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS"); // The certificate must be for this host.
        connection.setSSLParameters(parameters);
        return connection;
    }

    static void fail(String message) {
        System.err.println(message);
        System.exit(1);
    }

    public static void main(String[] args) {
        if (args.length < 2 || args.length > 5) {
            fail("usage: java Starter.java HOST PORT [TASK] [NAME PASSWORD]");
        }
        int port = args[1].matches("[0-9]{1,5}") ? Integer.parseInt(args[1]) : 0;
        if (port < 1 || port > 65535) {
            fail("PORT must be a number from 1 to 65535.");
        }
        try (Socket connection = connect(args[0], port)) {
            Starter client = new Starter(connection);
            client.readReply(); // The greeting comes unasked.
            if (args.length >= 4) {
                client.ask("LOGIN " + args[args.length - 2] + " " + args[args.length - 1]);
            }
            if (args.length % 2 == 1) {
                if ("no".equals(client.fields.get("roster"))) {
                    fail("Your login is not on the class list. Check its spelling.");
                }
                client.playTask(args[2]);
            } else {
                client.ask("DRILL on"); // Replies now come in pieces, as they may on a real network.
                client.playRound("NEW guess");
            }
        } catch (IOException | GeneralSecurityException error) {
            fail("Cannot talk to " + args[0] + " port " + port + ": " + error);
        }
    }
}
