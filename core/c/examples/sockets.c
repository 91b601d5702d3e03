/* HTTP on BSD sockets, with a link for each connection and no thread. `sockets [PORT]` serves
 * http://127.0.0.1:8080/mcp. */
#include <arpa/inet.h>
#include <picomcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { LINKS = 4, FRAME = 2048, OUTPUT = 1024, QUIET_SECONDS = 30, NO_SOCKET = -1 };

typedef struct {
    picomcp_link *link;
    int socket;
    time_t deadline;
} connection;

static void add(picomcp_request *call) {
    int64_t a = picomcp_get_int32(picomcp_argument(call, "a"), 0);
    picomcp_reply_int(call, a + picomcp_get_int32(picomcp_argument(call, "b"), 0));
}

static const picomcp_property terms[] = {
    PICOMCP_REQUIRED("a", NULL, PICOMCP_INT32(INT32_MIN, INT32_MAX)),
    PICOMCP_REQUIRED("b", NULL, PICOMCP_INT32(INT32_MIN, INT32_MAX)),
};
static const picomcp_tool tools[] = {PICOMCP_TOOL("add", "Adds two integers.", PICOMCP_LIST(terms), add)};
static const picomcp_endpoint endpoint = {.path = "/mcp"};
PICOMCP_ARENA(arena, PICOMCP_SERVER_SIZE(1, 2) + LINKS * (PICOMCP_LINK_SIZE(FRAME, OUTPUT, 0) + PICOMCP_HTTP_SIZE(0)));
static connection connections[LINKS];

/* It sends less only when the client has gone, or has stopped reading for the socket's timeout. */
static bool transmit(void *context, const void *bytes, size_t length) {
    return send(((connection *)context)->socket, bytes, length, MSG_NOSIGNAL) == (ssize_t)length;
}

static time_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec;
}

static void admit(connection *client, int listener) {
    const struct timeval timeout = {.tv_sec = QUIET_SECONDS};
    client->socket = accept(listener, NULL, NULL);
    client->deadline = now() + QUIET_SECONDS;
    setsockopt(client->socket, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
}

static void serve(connection *client, bool is_readable) {
    picomcp_status status;
    if (is_readable) {
        char bytes[512];
        ssize_t count = recv(client->socket, bytes, sizeof bytes, 0);
        status = count > 0 ? picomcp_feed(client->link, bytes, (size_t)count) : picomcp_end_input(client->link);
    } else if (now() >= client->deadline) {
        status = picomcp_keep_alive(client->link);
    } else {
        return;
    }
    client->deadline = now() + QUIET_SECONDS;
    if (status != PICOMCP_OK) {
        close(client->socket);
        client->socket = NO_SOCKET;
    }
}

static picomcp_status open_links(void) {
    picomcp_server *server;
    picomcp_status status = picomcp_server_new(&arena, "sockets", "0.1.0", PICOMCP_LIST(tools), &server);
    picomcp_config config = {
        .transport = &picomcp_http, .write = transmit, .frame_size = FRAME, .output_size = OUTPUT, .endpoint = &endpoint};
    for (int i = 0; i < LINKS && status == PICOMCP_OK; i++) {
        connections[i].socket = NO_SOCKET;
        config.context = &connections[i];
        status = picomcp_open(&arena, server, &config, &connections[i].link);
    }
    return status;
}

static int listen_on(uint16_t port) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int reuse = 1;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) != 0 ||
        bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0) {
        perror("cannot listen");
        exit(1);
    }
    (void)fprintf(stderr, "http://127.0.0.1:%d/mcp\n", ntohs(address.sin_port));
    return listener;
}

int main(int argc, char **argv) {
    picomcp_status status = open_links();
    if (status != PICOMCP_OK) {
        (void)fprintf(stderr, "%s\n", picomcp_status_text(status));
        return 1;
    }
    char *end = NULL;
    unsigned long port = argc > 1 ? strtoul(argv[1], &end, 10) : 8080;
    if (port > UINT16_MAX || (end && (*end || end == argv[1]))) {
        (void)fprintf(stderr, "the port must be a number from 0 to 65535\n");
        return 1;
    }
    int listener = listen_on((uint16_t)port);
    for (;;) {
        struct pollfd ready[LINKS + 1];
        connection *vacant = NULL;
        for (int i = 0; i < LINKS; i++) {
            ready[i] = (struct pollfd){.fd = connections[i].socket, .events = POLLIN};
            vacant = connections[i].socket == NO_SOCKET ? &connections[i] : vacant;
        }
        /* While all links are taken, new clients wait in the listener's queue. */
        ready[LINKS] = (struct pollfd){.fd = vacant ? listener : NO_SOCKET, .events = POLLIN};
        poll(ready, LINKS + 1, 1000);
        for (int i = 0; i < LINKS; i++) {
            if (connections[i].socket != NO_SOCKET) {
                serve(&connections[i], ready[i].revents != 0);
            }
        }
        if (vacant && ready[LINKS].revents) {
            admit(vacant, listener);
        }
    }
}
