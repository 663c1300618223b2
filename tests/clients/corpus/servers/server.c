#define _DEFAULT_SOURCE
#include <arpa/inet.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define PLAYERS 1000

struct row { int player, score, rounds; };
struct client { int socket, number, playing; long low, high, secret, attempts; };

static struct row board[PLAYERS];
static int rows;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void record(int player, int points) {
    pthread_mutex_lock(&lock);
    int i = 0;
    while (i < rows && board[i].player != player) i++;
    if (i == rows && rows < PLAYERS) board[rows++].player = player;
    if (i < rows) board[i].score += points, board[i].rounds++;
    pthread_mutex_unlock(&lock);
}

static int by_score(const void *a, const void *b) {
    return ((const struct row *)b)->score - ((const struct row *)a)->score;
}

static void top(int socket) {
    struct row copy[PLAYERS];
    pthread_mutex_lock(&lock);
    int count = rows;
    memcpy(copy, board, sizeof board);
    pthread_mutex_unlock(&lock);
    qsort(copy, count, sizeof *copy, by_score);
    for (int i = 0; i < count; i++)
        dprintf(socket, "ROW rank=%d name=p%d score=%d rounds=%d\n", i + 1, copy[i].player, copy[i].score, copy[i].rounds);
    dprintf(socket, "END\n"); /* The board is sent. */
}

static void guess(struct client *c, const char *word) {
    char *rest;
    long n = strtol(word, &rest, 10);
    if (!c->playing) dprintf(c->socket, "ERR code=no_game\n");
    else if (rest == word || *rest) dprintf(c->socket, "ERR code=not_integer\n");
    else if (n < c->low || n > c->high) dprintf(c->socket, "ERR code=out_of_range\n");
    else {
        c->attempts++;
        c->playing = n != c->secret;
        if (!c->playing && c->low == 1 && c->high == 100) record(c->number, 8 - c->attempts);
        const char *hint = n < c->secret ? "HIGHER" : n > c->secret ? "LOWER" : "CORRECT";
        dprintf(c->socket, "%s guess=%ld attempts=%ld\n", hint, n, c->attempts);
    }
}

static void start(struct client *c, long low, long high) {
    if (low > high) {
        dprintf(c->socket, "ERR code=bad_range\n");
        return;
    }
    c->low = low, c->high = high, c->attempts = 0, c->playing = 1;
    c->secret = low + random() % (high - low + 1);
    dprintf(c->socket, "OK min=%ld max=%ld\n", low, high);
}

static void *serve(void *argument) {
    struct client *c = argument;
    FILE *input = fdopen(c->socket, "r");
    char line[1024 + 2];
    long low, high;
    dprintf(c->socket, "HELLO name=p%d\n", c->number);
    while (fgets(line, sizeof line, input)) {
        if (!strchr(line, '\n')) {
            while (fgets(line, sizeof line, input) && !strchr(line, '\n')) {}
            dprintf(c->socket, "ERR code=line_too_long\n");
            continue;
        }
        line[strcspn(line, "\r\n")] = 0;
        if (sscanf(line, "NEW guess %ld %ld", &low, &high) == 2) start(c, low, high);
        else if (!strncmp(line, "GUESS ", 6)) guess(c, line + 6);
        else if (!strncmp(line, "TOP ", 4)) top(c->socket);
        else if (strcmp(line, "QUIT")) dprintf(c->socket, "ERR code=unknown_command\n");
        else {
            dprintf(c->socket, "BYE\n");
            break;
        }
    }
    fclose(input);
    free(c);
    return NULL;
}

int main(int argc, char **argv) {
    signal(SIGPIPE, SIG_IGN);
    srandom(time(NULL));
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(atoi(argv[argc - 1]))};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, 5)) {
        perror("bind");
        return 1;
    }
    for (int visitors = 1;; visitors++) {
        struct client *c = calloc(1, sizeof *c);
        c->socket = accept(listener, NULL, NULL);
        c->number = visitors;
        pthread_t thread;
        pthread_create(&thread, NULL, serve, c); pthread_detach(thread);
    }
}
