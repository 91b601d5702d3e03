/* Deferred calls, announcements and uploads. */
#include "rig.h"
#include <string.h>

#define CANCEL "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/cancelled\",\"params\":{\"requestId\":7}}\n"
#define LISTEN LINE("subscriptions/listen", "\"notifications\":{\"resourceSubscriptions\":[\"a://b\"]},")

static picomcp_hub *hub;
static picomcp_ticket ticket;
static picomcp_status deferral;
static int cancellations;

static void defer(picomcp_request *call) {
    IS(ERROR_NULL, picomcp_defer(call, NULL));
    deferral = picomcp_defer(call, &ticket);
    IS(ERROR_ANSWERED, picomcp_reply_text(call, "late"));
}

static void advance(picomcp_request *call, void *data) {
    CHECK(!picomcp_is_present(picomcp_argument(call, "a")));
    IS(OK, picomcp_progress(call, 1, 2, data));
}

static void finish(picomcp_request *call, void *data) { IS(OK, picomcp_reply_text(call, data)); }

static void count_cancellation(void *context, picomcp_ticket cancelled) {
    (void)context;
    cancellations += picomcp_same_ticket(cancelled, ticket);
}

static picomcp_link *deferring(picomcp_server *server) {
    picomcp_link *link = open_link(server, &picomcp_lines_with_tables);
    IS(OK, picomcp_add_calls(link, &arena, hub, 1, count_cancellation));
    return link;
}

static void calls_are_deferred(void) {
    picomcp_server *server = one_tool(defer, PICOMCP_NONE);
    IS(OK, picomcp_hub_new(&arena, &hub));
    picomcp_link *link = deferring(server);
    picomcp_link *other = deferring(server);

    feed(link, CALL("t", "\"a\":1"));
    CHECK(deferral == PICOMCP_OK && sent[0] == 0);
    feed(link, CALL("t", ""));
    CHECK(deferral == PICOMCP_ERROR_FULL && has_sent("too many calls"));
    IS(ERROR_UNSUPPORTED, picomcp_add_calls(link, &arena, hub, 1, NULL));
    IS(ERROR_NULL, picomcp_resume(link, ticket, NULL, NULL));
    IS(ERROR_STALE, picomcp_resume(other, ticket, finish, "wrong link"));
    IS(ERROR_STALE, picomcp_resume(link, (picomcp_ticket){{0, 0}}, finish, "no ticket"));
    IS(OK, picomcp_resume(link, ticket, advance, "half"));
    SENT("\"progress\":1,\"total\":2,\"message\":\"half\"");
    IS(OK, picomcp_resume(link, ticket, finish, "done"));
    SENT("\"text\":\"done\"");
    IS(ERROR_STALE, picomcp_resume(link, ticket, finish, "again"));

    feed(link, CALL("t", "") CANCEL);
    CHECK(cancellations == 1);
    IS(ERROR_STALE, picomcp_resume(link, ticket, finish, "cancelled"));
    feed(link, CALL("t", ""));
    IS(OK, picomcp_reset(link));
    CHECK(cancellations == 2 && sent[0] == 0);
    IS(ERROR_STALE, picomcp_resume(link, ticket, finish, "reset"));
    feed(link, CALL("t", ""));
    IS(CLOSED, picomcp_end_input(link));
    SENT("shutting down");
}

/* Announces whenever anything is written, as an interrupt that is faster than the line would. */
static bool flooding(void *context, const void *bytes, size_t length) {
    picomcp_announce(hub, "a://b");
    return capture(context, bytes, length);
}

static void changes_are_announced(void) {
    static const picomcp_resource resources[] = {{"a://b", "b", NULL, NULL, reply_ok}};
    picomcp_server *server = one_tool(reply_ok, PICOMCP_NONE);
    IS(OK, picomcp_offer_resources(server, &arena, PICOMCP_LIST(resources)));
    IS(OK, picomcp_hub_new(&arena, &hub));
    picomcp_config config = capturing(&picomcp_lines_with_tables);
    config.write = flooding;
    picomcp_link *links[2] = {open_link(server, &picomcp_lines_with_tables), NULL};
    IS(OK, picomcp_open(&arena, server, &config, &links[1]));
    for (int i = 0; i < 2; i++) {
        IS(OK, picomcp_add_subscriptions(links[i], &arena, hub, 1));
    }

    feed(links[0], LISTEN);
    forget_output();
    IS(OK, picomcp_announce(hub, "a://other"));
    IS(OK, picomcp_poll(links[0]));
    CHECK(sent[0] == 0);
    IS(OK, picomcp_announce(hub, "a://b"));
    IS(OK, picomcp_poll(links[0]));
    CHECK(count_sent("notifications/resources/updated") == 1);

    IS(OK, feed(links[1], LISTEN CALL("t", "") CALL("t", "")));
    CHECK(count_sent("\"text\":\"ok\"") == 2 && has_sent("notifications/resources/updated"));
    IS(OK, picomcp_poll(links[1]));
}

static size_t uploaded;
static int aborts;

static void take_piece(void *context, picomcp_string tool, size_t offset, const void *bytes, size_t length) {
    (void)context;
    CHECK(picomcp_equals(tool, "t") && offset == uploaded && (length == 0 || *(const char *)bytes == 'x'));
    uploaded += length;
}

static void count_abort(void *context) {
    (void)context;
    aborts++;
    uploaded = 0;
}

static void say_length(picomcp_request *call) {
    picomcp_reply_int(call, (int64_t)uploaded);
    uploaded = 0;
}

static void begin_upload(picomcp_link *link, int length) {
    feed(link, "{\"jsonrpc\":\"2.0\",\"id\":7,\"method\":\"tools/call\",\"params\":{" META
               ",\"name\":\"t\",\"arguments\":{\"data\":\"");
    for (int i = 0; i < length; i += 10) {
        picomcp_feed(link, "xxxxxxxxxx", 10);
    }
}

static void uploads_come_in_pieces(void) {
    static const picomcp_property arguments[] = {PICOMCP_REQUIRED("data", NULL, PICOMCP_UPLOADED_TEXT(5000))};
    static const picomcp_uploader uploader = {take_piece, count_abort};
    picomcp_server *server = one_tool(say_length, PICOMCP_LIST(arguments));
    picomcp_config config = capturing(&picomcp_lines_with_tables);
    picomcp_link *link;
    IS(ERROR_UNSUPPORTED, picomcp_open(&arena, server, &config, &link));
    config.transport = &picomcp_lines_with_uploads;
    IS(ERROR_NULL, picomcp_open(&arena, server, &config, &link));
    config.uploader = &uploader;
    IS(OK, picomcp_open(&arena, server, &config, &link));

    begin_upload(link, 5000);
    feed(link, "\"}}}\n");
    SENT("\"text\":\"5000\"");
    begin_upload(link, 5010);
    feed(link, "\"}}}\n");
    CHECK(aborts == 1 && has_sent("too long"));
    begin_upload(link, 3000);
    IS(OK, picomcp_reset(link));
    CHECK(aborts == 2);
}

void test_deferral(void) {
    calls_are_deferred();
    changes_are_announced();
    uploads_come_in_pieces();
}
