/* Lines, messages and HTTP, several links at once, and a link that fails. */
#include "rig.h"
#include <string.h>

#define BODY FRAME("tools/call", "\"name\":\"t\",")

static void say_context(picomcp_request *call) { picomcp_reply_text(call, picomcp_context(call)); }
static void say_principal(picomcp_request *call) { picomcp_reply_string(call, picomcp_principal(call)); }

static void links_run_at_once(void) {
    static const char line[] = BODY "\r\n";
    picomcp_server *server = one_tool(say_context, PICOMCP_NONE);
    picomcp_config configs[] = {capturing(&picomcp_lines), capturing(&picomcp_checked)};
    picomcp_link *links[2];
    configs[0].context = "first";
    configs[1].context = "second";
    for (int i = 0; i < 2; i++) {
        IS(OK, picomcp_open(&arena, server, &configs[i], &links[i]));
    }
    forget_output();
    for (size_t at = 0; at < strlen(line); at++) {
        picomcp_feed(links[0], line + at, 1);
        picomcp_feed(links[1], line + at, 1);
    }
    CHECK(count_sent("\"first\"") == 1 && count_sent("\"second\"") == 1);
}

static void input_is_lost_and_ends(void) {
    picomcp_link *link = serving(reply_ok, PICOMCP_NONE);
    feed(link, "{\"jsonrpc\":\"2.0\",\"id\":1");
    IS(OK, picomcp_lose_input(link));
    feed(link, "7,\"method\":\"tools/call\",\"params\":{\"name\":\"t\"," META "}}\n" BODY "\n");
    CHECK(has_sent("the link lost bytes") && count_sent("\"ok\"") == 1);

    /* One piece that is several times the frame buffer. */
    feed(link, BODY "\n" BODY "\n" BODY "\n" BODY "\n" BODY "\n" BODY "\n" BODY "\n" BODY "\n" BODY);
    CHECK(count_sent("\"ok\"") == 8);
    IS(CLOSED, picomcp_end_input(link));
    CHECK(count_sent("\"ok\"") == 9);
    feed(link, "{\"half");
    IS(OK, picomcp_reset(link));
    IS(OK, feed(link, BODY "\n"));
    CHECK(has_sent("\"ok\"") && !has_sent("error"));
    IS(ERROR_UNSUPPORTED, picomcp_end_message(link));
    IS(ERROR_UNSUPPORTED, picomcp_keep_alive(link));
}

static int writes_left;

static bool write_a_few(void *context, const void *bytes, size_t length) {
    return writes_left-- > 0 && capture(context, bytes, length);
}

static void note_status(picomcp_request *call) {
    *(picomcp_status *)picomcp_context(call) = picomcp_reply_text(call, "ok");
}

static void a_write_fails(const picomcp_transport *transport) {
    picomcp_status status = PICOMCP_OK;
    picomcp_config config = capturing(transport);
    config.write = write_a_few;
    config.context = &status;
    picomcp_server *server = one_tool(note_status, PICOMCP_NONE);
    picomcp_link *link;
    IS(OK, picomcp_open(&arena, server, &config, &link));
    writes_left = 1;
    IS(ERROR_WRITE, feed(link, BODY "\n" BODY "\n"));
    CHECK(status == PICOMCP_ERROR_WRITE && writes_left == -1);
    writes_left = 99;
    IS(OK, feed(link, BODY "\n"));
    /* The newline ends the line that was cut. */
    CHECK(status == PICOMCP_OK && strncmp(sent, "\n{", 2) == 0 && count_sent("\"id\":7") == 1);
}

static void messages_are_whole(void) {
    picomcp_server *server = one_tool(reply_ok, PICOMCP_NONE);
    picomcp_config config = capturing(&picomcp_messages);
    picomcp_link *link;
    IS(ERROR_NULL, picomcp_open(&arena, server, &config, &link));
    config.flush = mark_flush;
    IS(OK, picomcp_open(&arena, server, &config, &link));
    for (int i = 0; i < 2; i++) {
        IS(OK, feed(link, "\n" FRAME("tools/call", "\n\"name\":\n\"t\",") "\n"));
        CHECK(sent[0] == 0);
        IS(OK, picomcp_end_message(link));
        CHECK(has_sent("\"ok\"}]}}|") && count_sent("|") == 1 && !has_sent("\n"));
    }
}

static picomcp_status post(picomcp_link *link, const char *headers) {
    const size_t length = sizeof BODY - 1;
    const char digits[] = {(char)('0' + length / 100), (char)('0' + length / 10 % 10), (char)('0' + length % 10), 0};
    const char *const parts[] = {
        ("POST /mcp HTTP/1.1\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
         "MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: tools/call\r\nMcp-Name: t\r\n"),
        headers, "Content-Length: ", digits, ("\r\n\r\n" BODY)};
    picomcp_status status = PICOMCP_OK;
    forget_output();
    for (size_t i = 0; i < sizeof parts / sizeof *parts && status == PICOMCP_OK; i++) {
        status = picomcp_feed(link, parts[i], strlen(parts[i]));
    }
    return status;
}

#define OWNER "Authorization: Bearer secret\r\n"

static void http_is_guarded(const picomcp_transport *transport) {
    static const char *const hosts[] = {"lamp.local"};
    static const picomcp_token tokens[] = {{"secret", "owner"}};
    static const picomcp_endpoint pathless = {"mcp", PICOMCP_NONE, PICOMCP_NONE, PICOMCP_NONE, false};
    static const picomcp_endpoint endpoint = {"/mcp", PICOMCP_LIST(hosts), PICOMCP_NONE, PICOMCP_LIST(tokens), false};
    picomcp_server *server = one_tool(say_principal, PICOMCP_NONE);
    picomcp_config config = capturing(transport);
    picomcp_link *link;
    IS(ERROR_NULL, picomcp_open(&arena, server, &config, &link));
    config.endpoint = &pathless;
    IS(ERROR_TABLE, picomcp_open(&arena, server, &config, &link));
    config.endpoint = &endpoint;
    IS(OK, picomcp_open(&arena, server, &config, &link));

    IS(OK, post(link, "Host: lamp.local\r\n" OWNER));
    CHECK(has_sent("HTTP/1.1 200") && has_sent("\"text\":\"owner\""));
    IS(CLOSED, post(link, "Host: lamp.local\r\nConnection: close\r\n" OWNER));
    SENT("\"text\":\"owner\"");
    post(link, "Host: lamp.local\r\n");
    SENT("HTTP/1.1 401");
    post(link, "Host: other.example\r\n" OWNER);
    SENT("HTTP/1.1 403");
    post(link, "Host: lamp.local\r\nOrigin: http://other.example\r\n" OWNER);
    SENT("HTTP/1.1 403");
    IS(CLOSED, picomcp_keep_alive(link));
    IS(OK, post(link, "Host: lamp.local\r\n" OWNER));
    SENT("HTTP/1.1 200");
}

static picomcp_ticket ticket;
static bool is_cancelled;

static void defer(picomcp_request *call) { picomcp_defer(call, &ticket); }

static void finish(picomcp_request *call, void *text) { picomcp_reply_text(call, text); }

static void note_cancellation(void *context, picomcp_ticket cancelled) {
    (void)context;
    is_cancelled = picomcp_same_ticket(cancelled, ticket);
}

static void http_defers(void) {
    static const picomcp_endpoint endpoint = {"/mcp", PICOMCP_NONE, PICOMCP_NONE, PICOMCP_NONE, false};
    picomcp_server *server = one_tool(defer, PICOMCP_NONE);
    picomcp_config config = capturing(&picomcp_http_with_tables);
    config.endpoint = &endpoint;
    picomcp_link *link;
    picomcp_hub *hub;
    IS(OK, picomcp_hub_new(&arena, &hub));
    IS(OK, picomcp_open(&arena, server, &config, &link));
    IS(OK, picomcp_add_calls(link, &arena, hub, 1, note_cancellation));
    IS(OK, post(link, "Host: localhost\r\n"));
    IS(OK, picomcp_keep_alive(link));
    SENT("text/event-stream");
    IS(OK, picomcp_resume(link, ticket, finish, "done"));
    SENT("\"text\":\"done\"");
    IS(OK, post(link, "Host: localhost\r\n"));
    IS(CLOSED, picomcp_end_input(link));
    CHECK(is_cancelled);
}

void test_transports(void) {
    links_run_at_once();
    input_is_lost_and_ends();
    a_write_fails(&picomcp_lines);
    a_write_fails(&picomcp_lines_with_tables);
    messages_are_whole();
    http_is_guarded(&picomcp_http);
    http_is_guarded(&picomcp_http_with_tables);
    http_defers();
}
