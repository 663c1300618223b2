/* A starter client for guessd. Your part is marked YOUR STRATEGY.
 *
 *     cc -Wall -Wextra -o starter starter.c
 *     ./starter HOST PORT [TASK] [NAME PASSWORD]
 *
 * On Windows, with MinGW: gcc -Wall -Wextra -o starter starter.c -lws2_32
 *
 * For TLS, add -DWITH_TLS -lssl -lcrypto, which need OpenSSL 3. Then set the variable GUESSD_CERT to the certificate
 * file to trust, or to "system" for the usual ones.
 */
#define _POSIX_C_SOURCE 200809L

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef _WIN32
#include <fcntl.h>
#include <ws2tcpip.h>
#else
#include <netdb.h>
#include <sys/socket.h>
#endif
#ifdef WITH_TLS
#include <openssl/err.h>
#include <openssl/ssl.h>
static BIO *tls; /* Once TLS has started, this takes the place of the two streams below. */
#endif

#define LONGEST_REPLY 512 /* The server's promise, in bytes. */
#define MOST_ATTEMPTS 100 /* A search that has gone on for this long is stuck. */

/* One recv() may bring half a line, or two. fgets() on a stream waits for exactly one. */
static FILE *from_server, *to_server;
static char line[LONGEST_REPLY + sizeof "\r\n"]; /* The latest reply. */

static void fail(const char *what, const char *why) {
    fprintf(stderr, "%s: %s\n", what, why);
    exit(EXIT_FAILURE);
}

/* What follows "key=" in the latest reply, or NULL. The comment after '#' does not count. */
static const char *field(const char *key) {
    size_t length = strlen(key);
    for (const char *space = strchr(line, ' '); space && space[1] != '#'; space = strchr(space + 1, ' ')) {
        if (strncmp(space + 1, key, length) == 0 && space[1 + length] == '=')
            return space + 1 + length + 1;
    }
    return NULL;
}

/* A number from the latest reply: number("max") is 100 after "OK min=1 max=100". */
static long long number(const char *key) {
    if (!field(key))
        fail("The latest reply has no such key", key);
    return strtoll(field(key), NULL, 10);
}

static int read_line(void) {
#ifdef WITH_TLS
    if (tls)
        return BIO_gets(tls, line, sizeof line) > 0;
#endif
    return fgets(line, sizeof line, from_server) != NULL;
}

/* Reads one reply, shows it, and returns its first word, which lasts until the next call. */
static const char *read_reply(void) {
    static char status[sizeof line];
    do {
        if (!read_line() || !strchr(line, '\n'))
            fail("No reply", "the server closed the connection");
        line[strcspn(line, "\r\n")] = '\0';
        puts(line);
    } while (line[0] == '#'); /* A note is for you, and is no reply. */
    strcpy(status, line);
    status[strcspn(status, " ")] = '\0';
    /* why= says that the round did not count. Without a task, other_game is to be expected. */
    int has_failed = field("why") && !strstr(line, " why=other_game");
    if (strcmp(status, "ERR") == 0 || strcmp(status, "BYE") == 0 || has_failed)
        fail("Stopped by the server", line);
    return status;
}

/* Sends one command. The server sees nothing without the line end and the flush. */
static void send_command(const char *command) {
#ifdef WITH_TLS
    if (tls) {
        if (BIO_puts(tls, command) < 0 || BIO_puts(tls, "\n") < 0 || BIO_flush(tls) != 1)
            fail("Cannot send", "the TLS connection has ended");
        return;
    }
#endif
    if (fprintf(to_server, "%s\n", command) < 0 || fflush(to_server) == EOF)
        fail("Cannot send", strerror(errno));
}

/* Sends one command, written as for printf(), and returns the first word of its reply. */
static const char *ask(const char *format, ...) {
    char command[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    send_command(command);
    const char *status = read_reply();
    if ((strcmp(status, "HIGHER") == 0 || strcmp(status, "LOWER") == 0) && number("attempts") >= MOST_ATTEMPTS)
        return ask("GIVEUP"); /* The reply says what went wrong. */
    return status;
}

/* ---------------------------------------- YOUR STRATEGY ---------------------------------------- */
/* Guess until the answer is CORRECT. HIGHER and LOWER say where the secret is.
 * Counting upward works, but takes far more attempts than par. Do better.
 */
static void find_secret(long long low, long long high) {
    for (long long guess = low; guess <= high; guess++) {
        if (strcmp(ask("GUESS %lld", guess), "CORRECT") == 0)
            return;
    }
}

/* The server's guess is number("guess"). Say where the secret is, until the reply is SOLVED.
 * The answers are higher, lower and correct. This one is seldom true.
 */
static void answer_guesses(long long secret) {
    (void)secret;
    ask("FEEDBACK correct");
}

/* Win every move in time. ask() waits for each reply, which is slow; send_command() does not. */
static void play_moves(void) {
    long long moves = number("moves");
    for (long long move = 0; move < moves; move++)
        ask("MOVE 0");
}

/* Now number("lies") of the answers may be false. */
static void find_secret_despite_lies(long long low, long long high) {
    find_secret(low, high);
}
/* ------------------------------------- END OF YOUR STRATEGY ------------------------------------ */

/* Plays the round whose opening reply has just been read. */
static void play_round(const char *status) {
    if (strcmp(status, "ASK") == 0)
        answer_guesses(number("secret"));
    else if (strstr(line, " game=none"))
        return; /* The task was only to log in. */
    else if (field("opponent"))
        play_moves();
    else if (field("lies"))
        find_secret_despite_lies(number("min"), number("max"));
    else
        find_secret(number("min"), number("max"));
}

/* Plays rounds until the run is complete. The last reply of each says how far it is: run=3/20. */
static void play_task(const char *task) {
    long long played, needed;
    do {
        play_round(ask("NEW task=%s", task));
        if (!field("run") || sscanf(field("run"), "%lld/%lld", &played, &needed) != 2) {
            ask("GIVEUP");
            fail(task, "the strategy stopped before the round was over");
        }
    } while (played != needed);
    if (field("receipt")) /* The pass comes once this word has gone back. */
        ask("PING %.*s", (int)strcspn(field("receipt"), " "), field("receipt"));
}

/* Returns a connected file descriptor, or else -1 with the reason in *why. */
static int try_address(const struct addrinfo *address, const char **why) {
#ifdef _WIN32
    /* Unlike socket(), WSASocket() with no flags makes one that can be read and written as a file. */
    SOCKET connection = WSASocket(address->ai_family, address->ai_socktype, address->ai_protocol, NULL, 0, 0);
    if (connection != INVALID_SOCKET && connect(connection, address->ai_addr, (int)address->ai_addrlen) == 0)
        return _open_osfhandle((intptr_t)connection, _O_BINARY);
    *why = gai_strerror(WSAGetLastError());
    closesocket(connection);
#else
    int connection = socket(address->ai_family, address->ai_socktype, address->ai_protocol);
    if (connection >= 0 && connect(connection, address->ai_addr, address->ai_addrlen) == 0)
        return connection;
    *why = strerror(errno);
    close(connection);
#endif
    return -1;
}

/* A name may have several addresses, IPv6 and IPv4, so each is tried. */
static int connect_to(const char *host, const char *port) {
    char *end;
    long value = strtol(port, &end, 10);
    if (*end != '\0' || value < 1 || value > 65535)
        fail(port, "PORT must be a number from 1 to 65535");

    struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *addresses;
    int error = getaddrinfo(host, port, &hints, &addresses);
    if (error)
        fail(host, gai_strerror(error));
    const char *why = "it has no address";
    for (struct addrinfo *address = addresses; address; address = address->ai_next) {
        int connection = try_address(address, &why);
        if (connection >= 0) {
            freeaddrinfo(addresses);
            return connection;
        }
    }
    fprintf(stderr, "Cannot talk to %s port %s: %s\n", host, port, why);
    exit(EXIT_FAILURE);
}

#ifdef WITH_TLS
static void start_tls(int connection, const char *host, const char *certificate) {
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    if (strcmp(certificate, "system") == 0)
        SSL_CTX_set_default_verify_paths(context);
    else if (!SSL_CTX_load_verify_locations(context, certificate, NULL))
        fail(certificate, "cannot read a certificate from this file");
    SSL *session;
    BIO *cipher = BIO_push(BIO_new_ssl(context, 1), BIO_new_fd(connection, BIO_NOCLOSE));
    BIO_get_ssl(cipher, &session);
    SSL_set_tlsext_host_name(session, host);
    /* The certificate must be for this host. */
    if (!SSL_set1_host(session, host) || BIO_do_handshake(cipher) != 1)
        fail("Cannot start TLS", ERR_error_string(ERR_get_error(), NULL));
    tls = BIO_push(BIO_new(BIO_f_buffer()), cipher);
}
#endif

int main(int argc, char **argv) {
    if (argc < 3 || argc > 6)
        fail("usage", "./starter HOST PORT [TASK] [NAME PASSWORD]");
#ifdef _WIN32
    WSADATA winsock;
    WSAStartup(MAKEWORD(2, 2), &winsock);
#else
    signal(SIGPIPE, SIG_IGN); /* A closed connection should be an error message, not a silent death. */
#endif
    setvbuf(stdout, NULL, _IONBF, 0); /* What was printed is not lost if the program has to be stopped. */

    int connection = connect_to(argv[1], argv[2]);
    from_server = fdopen(connection, "rb");
    to_server = fdopen(dup(connection), "wb");
    if (!from_server || !to_server)
        fail("Cannot open the streams", strerror(errno));
    const char *certificate = getenv("GUESSD_CERT");
    if (certificate && *certificate) {
#ifdef WITH_TLS
        start_tls(connection, argv[1], certificate);
#else
        fail("GUESSD_CERT asks for TLS", "compile with -DWITH_TLS -lssl -lcrypto");
#endif
    }

    read_reply(); /* The greeting comes unasked. */
    if (argc >= 5)
        ask("LOGIN %s %s", argv[argc - 2], argv[argc - 1]);
    if (argc % 2 == 0) {
        if (strstr(line, " roster=no"))
            fail(argv[4], "this login is not on the class list; check its spelling");
        play_task(argv[3]);
    } else {
        ask("DRILL on"); /* Replies now come in pieces, as they may on a real network. */
        play_round(ask("NEW guess"));
    }
    fclose(to_server);
    fclose(from_server);
    return EXIT_SUCCESS;
}
