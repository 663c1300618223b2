// A starter server. It passes the stage `greeting`, and the rest is yours.
//
//     java ServerStarter.java PORT

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

public class ServerStarter {
    // Sends one reply. The client waits for the line end, so it is added here.
    static void send(Socket connection, String reply) throws IOException {
        connection.getOutputStream().write((reply + "\n").getBytes(UTF_8));
    }

    // Talks to one client until it leaves, and then closes its connection.
    static void serve(Socket connection, String name) throws IOException {
        try (connection) {
            BufferedReader lines = new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8));
            send(connection, "HELLO name=" + name);
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                String[] words = line.trim().split("\\s+");
                if (words[0].equals("QUIT")) {
                    send(connection, "BYE");
                    return;
                }
                // YOUR COMMANDS go here.
                send(connection, "ERR code=unknown_command");
            }
        }
    }

    public static void main(String[] args) throws IOException {
        if (args.length != 1) {
            System.err.println("usage: java ServerStarter.java PORT");
            System.exit(1);
        }
        int port = Integer.parseInt(args[0]);
        try (ServerSocket listener = new ServerSocket(port, 128, InetAddress.getLoopbackAddress())) {
            for (int visitors = 1; ; visitors++) {
                serve(listener.accept(), "player-" + visitors);
            }
        }
    }
}
