// A starter client for guessd. Your part is findSecret().
//
//     java Starter.java HOST PORT [NAME PASSWORD]

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.Socket;

public class Starter {
    // Set these to what your task asks for. MODE is "" or "adaptive".
    static final long LOW = 1;
    static final long HIGH = 100;
    static final String MODE = "";
    static final int ROUNDS = 1;

    // One read() may bring half a line, or two. readLine() waits for exactly one.
    private final BufferedReader fromServer;
    private final OutputStream toServer;

    Starter(Socket connection) throws IOException {
        fromServer = new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8));
        toServer = connection.getOutputStream();
    }

    /** Reads one line, shows it, and returns its first word. */
    String readReply() throws IOException {
        String line = fromServer.readLine();
        if (line == null) {
            fail("The server closed the connection.");
        }
        System.out.println(line);
        String status = line.split(" ", 2)[0];
        if (status.equals("ERR") || status.equals("BYE")) {
            fail("Stopped by the server: " + line);
        }
        return status;
    }

    /** Sends one command. The server waits for the line end, so it is added here. */
    String ask(String command) throws IOException {
        toServer.write((command + "\n").getBytes(UTF_8));
        return readReply();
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
    // ------------------------------------- END OF YOUR STRATEGY ------------------------------------

    static void fail(String message) {
        System.err.println(message);
        System.exit(1);
    }

    public static void main(String[] args) {
        if (args.length != 2 && args.length != 4) {
            fail("usage: java Starter.java HOST PORT [NAME PASSWORD]");
        }
        int port = args[1].matches("[0-9]{1,5}") ? Integer.parseInt(args[1]) : 0;
        if (port < 1 || port > 65535) {
            fail("PORT must be a number from 1 to 65535.");
        }
        try (Socket connection = new Socket(args[0], port)) {
            Starter client = new Starter(connection);
            client.readReply(); // The greeting comes unasked.
            if (args.length == 4) {
                client.ask("LOGIN " + args[2] + " " + args[3]);
            }
            client.ask("DRILL on"); // Replies now come in pieces, as they may on a real network.
            for (int played = 0; played < ROUNDS; played++) {
                client.ask("NEW guess " + LOW + " " + HIGH + " " + MODE);
                client.findSecret(LOW, HIGH);
            }
        } catch (IOException error) {
            fail("Cannot talk to " + args[0] + " port " + port + ": " + error);
        }
    }
}
