/* A starter server. It passes the stage `greeting`, and the rest is yours.
 *
 *     cc -Wall -Wextra -pthread -o server server_starter.c
 *     ./server PORT
 *
 * On Windows, with MinGW: gcc -Wall -Wextra -pthread -o server server_starter.c -lws2_32
 */
#define _POSIX_C_SOURCE 200809L

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <ws2tcpip.h>
#define close closesocket
#else
#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>
#endif

static void fail(const char *what) {
#ifdef _WIN32
    fprintf(stderr, "%s: %s\n", what, gai_strerror(WSAGetLastError()));
#else
    perror(what);
#endif
    exit(EXIT_FAILURE);
}

/* This is printf() to a socket. End each reply with \n. */
static void reply(int connection, const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    send(connection, text, strlen(text), 0);
}

/* Talks to one client until it leaves, and then closes its connection. */
static void serve(int connection, int number) {
    reply(connection, "HELLO name=player-%d\n", number);
    for (;;) {
        /* This takes one recv() for one line, which TCP does not promise. The stage `framing` shows why. */
        char line[1024 + 1];
        ssize_t length = recv(connection, line, sizeof line - 1, 0);
        if (length <= 0)
            break;
        line[length] = '\0';
        line[strcspn(line, "\r\n")] = '\0';
        if (strcmp(line, "QUIT") == 0) {
            reply(connection, "BYE\n");
            break;
        }
        /* YOUR COMMANDS go here. */
        reply(connection, "ERR code=unknown_command\n");
    }
    close(connection);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s PORT\n", argv[0]);
        return EXIT_FAILURE;
    }
    setvbuf(stdout, NULL, _IONBF, 0); /* What you print is shown even if the program is killed. */
#ifdef _WIN32
    WSADATA winsock;
    WSAStartup(MAKEWORD(2, 2), &winsock);
#endif

    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(atoi(argv[1]))};
    inet_pton(AF_INET, "127.0.0.1", &address.sin_addr);
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0)
        fail("socket");
#ifndef _WIN32 /* There, this option would let two servers share a port. */
    int yes = 1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes); /* A restart can use the port at once. */
#endif
    if (bind(listener, (struct sockaddr *)&address, sizeof address) < 0)
        fail("bind");
    if (listen(listener, SOMAXCONN) < 0)
        fail("listen");

    for (int visitors = 1;; visitors++) {
        int connection = accept(listener, NULL, NULL);
        if (connection < 0)
            fail("accept");
        serve(connection, visitors);
    }
}
