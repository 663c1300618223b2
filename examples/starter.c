/* A starter client for guessd. Your part is find_secret().
 *
 *     cc -Wall -Wextra -o starter starter.c
 *     ./starter HOST PORT [NAME PASSWORD]
 */
#define _POSIX_C_SOURCE 200809L

#include <errno.h>
#include <netdb.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Set these to what your task asks for. MODE is "" or "adaptive". */
#define LOW 1LL
#define HIGH 100LL
#define MODE ""
#define ROUNDS 1

#define LONGEST_REPLY 512 /* The server's promise, in bytes. */

/* One recv() may bring half a line, or two. fgets() on a stream waits for exactly one. */
static FILE *from_server, *to_server;

static void fail(const char *what, const char *why) {
    fprintf(stderr, "%s: %s\n", what, why);
    exit(EXIT_FAILURE);
}

/* Reads one line, shows it, and returns its first word, which lasts until the next call. */
static const char *read_reply(void) {
    static char line[LONGEST_REPLY + sizeof "\r\n"];
    if (!fgets(line, sizeof line, from_server) || !strchr(line, '\n'))
        fail("No reply", "the server closed the connection");
    line[strcspn(line, "\r\n")] = '\0';
    puts(line);
    if (strncmp(line, "ERR ", 4) == 0 || strncmp(line, "BYE ", 4) == 0)
        fail("Stopped by the server", line);
    line[strcspn(line, " ")] = '\0';
    return line;
}

/* Sends one command, written as for printf(). The server sees nothing without the line end and the flush. */
static const char *ask(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(to_server, format, arguments);
    va_end(arguments);
    if (fputc('\n', to_server) == EOF || fflush(to_server) == EOF)
        fail("Cannot send", strerror(errno));
    return read_reply();
}

/* ---------------------------------------- YOUR STRATEGY ----------------------------------------
 * Guess until the answer is CORRECT. HIGHER and LOWER say where the secret is.
 * Counting upward works, but takes far more attempts than par. Do better.
 */
static void find_secret(long long low, long long high) {
    for (long long guess = low; guess <= high; guess++) {
        if (strcmp(ask("GUESS %lld", guess), "CORRECT") == 0)
            return;
    }
}
/* ------------------------------------- END OF YOUR STRATEGY ------------------------------------ */

/* A name may have several addresses, IPv6 and IPv4, so each is tried. */
static int connect_to(const char *host, const char *port) {
    char *end;
    long number = strtol(port, &end, 10);
    if (*end != '\0' || number < 1 || number > 65535)
        fail(port, "PORT must be a number from 1 to 65535");

    struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *addresses;
    int error = getaddrinfo(host, port, &hints, &addresses);
    if (error)
        fail(host, gai_strerror(error));
    for (struct addrinfo *address = addresses; address; address = address->ai_next) {
        int connection = socket(address->ai_family, address->ai_socktype, address->ai_protocol);
        if (connection >= 0 && connect(connection, address->ai_addr, address->ai_addrlen) == 0) {
            freeaddrinfo(addresses);
            return connection;
        }
        error = errno;
        if (connection >= 0)
            close(connection);
    }
    fprintf(stderr, "Cannot talk to %s port %s: %s\n", host, port, strerror(error));
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
    if (argc != 3 && argc != 5)
        fail("usage", "./starter HOST PORT [NAME PASSWORD]");
    signal(SIGPIPE, SIG_IGN); /* A closed connection should be an error message, not a silent death. */

    int connection = connect_to(argv[1], argv[2]);
    from_server = fdopen(connection, "r");
    to_server = fdopen(dup(connection), "w");
    if (!from_server || !to_server)
        fail("Cannot open the streams", strerror(errno));

    read_reply(); /* The greeting comes unasked. */
    if (argc == 5)
        ask("LOGIN %s %s", argv[3], argv[4]);
    ask("DRILL on"); /* Replies now come in pieces, as they may on a real network. */
    for (int played = 0; played < ROUNDS; played++) {
        ask("NEW guess %lld %lld %s", LOW, HIGH, MODE);
        find_secret(LOW, HIGH);
    }
    fclose(to_server);
    fclose(from_server);
    return EXIT_SUCCESS;
}
