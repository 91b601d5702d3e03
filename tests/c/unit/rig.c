#include "rig.h"
#include "board.h"
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#define ASAN_UNPOISON_MEMORY_REGION(start, size)
#endif

enum { CAPACITY = 8192, PAINT = 0xA5 };

picomcp_arena arena;
char sent[CAPACITY];
static size_t sent_length;
static uint64_t memory[PLENTY / 8 + 8];
static size_t lent = sizeof memory;
static bool has_failed;

static void print(const char *text) { board_write(NULL, text, strlen(text)); }

void check(bool holds, const char *what) {
    print(holds ? "ok   " : "FAIL ");
    print(what);
    print("\n");
    if (!holds) {
        has_failed = true;
        print("     the output was: ");
        print(sent);
        print("\n");
    }
}

/* The sanitizer does not see Rust's own writes, so what lies behind the arena is painted too. */
static void check_paint(void) {
    ASAN_UNPOISON_MEMORY_REGION(memory, sizeof memory);
    for (size_t i = lent; i < sizeof memory; i++) {
        if (((uint8_t *)memory)[i] != PAINT) {
            check(false, "a byte behind the arena was written");
            return;
        }
    }
}

picomcp_arena *fresh(size_t size) {
    check_paint();
    memset(memory, PAINT, sizeof memory);
    lent = size;
    ASAN_POISON_MEMORY_REGION((uint8_t *)memory + size, sizeof memory - size);
    arena = (picomcp_arena){memory, size, NULL};
    return &arena;
}

bool capture(void *context, const void *bytes, size_t length) {
    (void)context;
    if (length >= CAPACITY - sent_length) {
        return false;
    }
    memcpy(sent + sent_length, bytes, length);
    sent_length += length;
    sent[sent_length] = 0;
    return true;
}

bool mark_flush(void *context) { return capture(context, "|", 1); }

void forget_output(void) {
    sent_length = 0;
    sent[0] = 0;
}

picomcp_status feed(picomcp_link *link, const char *text) {
    forget_output();
    return picomcp_feed(link, text, strlen(text));
}

size_t count_sent(const char *text) {
    size_t count = 0;
    for (const char *at = strstr(sent, text); at; at = strstr(at + 1, text)) {
        count++;
    }
    return count;
}

bool has_sent(const char *text) { return count_sent(text) != 0; }

picomcp_config capturing(const picomcp_transport *transport) {
    return (picomcp_config){
        .transport = transport, .write = capture, .frame_size = 1024, .output_size = 64, .scratch_size = 16};
}

picomcp_server *one_tool(picomcp_handler handler, const picomcp_property *arguments, size_t count) {
    static picomcp_tool tool;
    picomcp_server *server;
    tool = (picomcp_tool){.name = "t", .arguments = arguments, .argument_count = count, .handler = handler};
    IS(OK, picomcp_server_new(fresh(PLENTY), "test", "1", &tool, 1, &server));
    return server;
}

picomcp_link *open_link(picomcp_server *server, const picomcp_transport *transport) {
    picomcp_config config = capturing(transport);
    picomcp_link *link;
    IS(OK, picomcp_open(&arena, server, &config, &link));
    return link;
}

picomcp_link *serving(picomcp_handler handler, const picomcp_property *arguments, size_t count) {
    return open_link(one_tool(handler, arguments, count), &picomcp_lines);
}

void reply_ok(picomcp_request *call) { picomcp_reply_text(call, "ok"); }

int main(void) {
    test_arguments();
    test_answers();
    test_deferral();
    test_misuse();
    test_sizes();
    test_tables();
    test_transports();
#ifdef PICOMCP_DEPRECATED
    test_deprecated();
#endif
    check_paint();
    print(has_failed ? "end: failed\n" : "end: passed\n");
    return has_failed;
}
