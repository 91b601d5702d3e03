/* Each misuse returns its error, and the link goes on serving. Invalid tables are in tables.c. */
#include "rig.h"
#include <string.h>

static picomcp_link *link;
static picomcp_request *kept;

/* Every function that takes a request gives `status`, or nothing. */
static bool all_refuse(picomcp_request *request, picomcp_status status) {
    char buffer[4];
    picomcp_ticket ticket;
    const picomcp_status statuses[] = {
        picomcp_reply_text(request, "x"),
        picomcp_reply_string(request, (picomcp_string){"x", 1}),
        picomcp_reply_int(request, 1),
        picomcp_reply_float(request, 1, 1),
        picomcp_reply_double(request, 1),
        picomcp_reply_contents(request, "x"),
        picomcp_reply_blob(request, "x", 1),
        picomcp_reply_not_found(request),
        picomcp_reply_prompt(request, "x"),
        picomcp_reply_structured(request, PICOMCP_NONE),
        picomcp_fail(request, "x"),
        picomcp_progress(request, 1, 0, NULL),
        picomcp_confirm(request, "x"),
        picomcp_defer(request, &ticket),
        picomcp_stream_text(request),
        picomcp_stream_image(request, "x"),
        picomcp_stream_blob(request),
        picomcp_stream_write(request, "x", 1),
        picomcp_stream_finish(request),
        picomcp_stream_fail(request, "x"),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++) {
        if (statuses[i] != status) {
            return false;
        }
    }
    /* A request that has been answered can still be read. */
    return status == PICOMCP_ERROR_ANSWERED ||
           (picomcp_variable(request, "x", buffer, sizeof buffer) == status && picomcp_uri(request).data == NULL &&
            picomcp_principal(request).data == NULL && !picomcp_is_present(picomcp_argument(request, "a")));
}

static void never(picomcp_request *request, void *data) { CHECK(request == data); }

/* Every function that takes a link gives `status`. */
static bool link_refuses(picomcp_link *target, picomcp_status status) {
    return picomcp_feed(target, "\n", 1) == status && picomcp_poll(target) == status &&
           picomcp_lose_input(target) == status && picomcp_end_message(target) == status &&
           picomcp_keep_alive(target) == status && picomcp_end_input(target) == status &&
           picomcp_reset(target) == status && picomcp_add_parking(target, &arena, 64) == status &&
           picomcp_add_calls(target, &arena, NULL, 1, NULL) == status &&
           picomcp_add_subscriptions(target, &arena, NULL, 1) == status &&
           picomcp_resume(target, (picomcp_ticket){{0, 1}}, never, NULL) == status;
}

static void answers_once(picomcp_handler handler) {
    link = serving(handler, PICOMCP_NONE);
    IS(OK, feed(link, CALL("t", "\"a\":1")));
    CHECK(count_sent("\n") == 1 && has_sent("\"text\":\"ok\""));
}

static void pass_nulls(picomcp_request *call) {
    IS(ERROR_NULL, picomcp_reply_text(call, NULL));
    IS(ERROR_NULL, picomcp_reply_string(call, (picomcp_string){NULL, 0}));
    IS(ERROR_NULL, picomcp_reply_structured(call, NULL, 1));
    IS(ERROR_NULL, picomcp_fail(call, NULL));
    IS(ERROR_NULL, picomcp_confirm(call, NULL));
    IS(ERROR_NULL, picomcp_stream_image(call, NULL));
    IS(ERROR_NULL, picomcp_variable(call, "a", NULL, 4));
    CHECK(!picomcp_is_present(picomcp_argument(call, NULL)));
    reply_ok(call);
}

static void null_pointers(void) {
    picomcp_server *server;
    picomcp_hub *hub;
    picomcp_arena empty = {NULL, PLENTY, NULL};
    IS(ERROR_NULL, picomcp_server_new(NULL, "a", "1", PICOMCP_NONE, &server));
    IS(ERROR_NULL, picomcp_server_new(&empty, "a", "1", PICOMCP_NONE, &server));
    IS(ERROR_NULL, picomcp_server_new(fresh(PLENTY), "a", NULL, PICOMCP_NONE, &server));
    IS(ERROR_NULL, picomcp_server_new(&arena, "a", "1", PICOMCP_NONE, NULL));
    IS(ERROR_NULL, picomcp_offer_resources(NULL, &arena, PICOMCP_NONE));
    IS(ERROR_NULL, picomcp_set_instructions(NULL, "a"));
    IS(ERROR_NULL, picomcp_hub_new(NULL, &hub));
    IS(ERROR_NULL, picomcp_announce(NULL, "a://b"));
    IS(ERROR_NULL, picomcp_copy((picomcp_string){"a", 1}, NULL, 4));
    CHECK(!picomcp_equals((picomcp_string){NULL, 0}, NULL) && !picomcp_next_item(NULL, NULL));
    CHECK(picomcp_context(NULL) == NULL);

    server = one_tool(reply_ok, PICOMCP_NONE);
    picomcp_config config = capturing(NULL);
    IS(ERROR_NULL, picomcp_open(&arena, server, &config, &link));
    config = capturing(&picomcp_lines_with_tables);
    IS(ERROR_NULL, picomcp_open(&arena, NULL, &config, &link));
    IS(ERROR_NULL, picomcp_open(&arena, server, NULL, &link));
    IS(ERROR_NULL, picomcp_open(&arena, server, &config, NULL));
    config.write = NULL;
    IS(ERROR_NULL, picomcp_open(&arena, server, &config, &link));
    CHECK(link == NULL && link_refuses(NULL, PICOMCP_ERROR_NULL) && all_refuse(NULL, PICOMCP_ERROR_NULL));
    link = open_link(server, &picomcp_lines_with_tables);
    IS(ERROR_NULL, picomcp_add_calls(link, &arena, NULL, 1, NULL));
    IS(ERROR_NULL, picomcp_feed(link, NULL, 1));
    IS(OK, picomcp_feed(link, NULL, 0));
    answers_once(pass_nulls);
}

static void bad_arenas(void) {
    static const picomcp_property arguments[] = {PICOMCP_REQUIRED("a", NULL, PICOMCP_STRING)};
    static const picomcp_tool tool = PICOMCP_TOOL("t", NULL, PICOMCP_LIST(arguments), reply_ok);
    picomcp_config config = capturing(&picomcp_lines);
    picomcp_server *server;
    picomcp_status status = PICOMCP_ERROR_SIZE;
    bool has_kept_all = true;
    for (size_t size = 0; status == PICOMCP_ERROR_SIZE; size += 4) {
        size_t left = size;
        status = picomcp_server_new(fresh(size), "a", "1", &tool, 1, &server);
        if (status == PICOMCP_OK) {
            left = arena.left;
            status = picomcp_open(&arena, server, &config, &link);
        }
        has_kept_all = has_kept_all && (status == PICOMCP_OK || arena.left == left);
    }
    CHECK(status == PICOMCP_OK && has_kept_all);
    feed(link, CALL("t", "\"a\":\"b\""));
    SENT("\"text\":\"ok\"");

    fresh(PLENTY);
    arena.next = (char *)arena.next + 4;
    IS(ERROR_ALIGNMENT, picomcp_server_new(&arena, "a", "1", &tool, 1, &server));

    server = one_tool(reply_ok, PICOMCP_NONE);
    config.output_size = 31;
    IS(ERROR_SIZE, picomcp_open(&arena, server, &config, &link));
    config = capturing(&picomcp_lines);
    config.frame_size = 0;
    IS(ERROR_SIZE, picomcp_open(&arena, server, &config, &link));
    config.frame_size = SIZE_MAX;
    IS(ERROR_SIZE, picomcp_open(&arena, server, &config, &link));
    picomcp_hub *hub;
    IS(OK, picomcp_hub_new(&arena, &hub));
    link = open_link(server, &picomcp_lines_with_tables);
    IS(ERROR_SIZE, picomcp_add_calls(link, &arena, hub, SIZE_MAX, NULL));
    IS(ERROR_SIZE, picomcp_add_subscriptions(link, &arena, hub, SIZE_MAX));
    size_t left = arena.left;
    link = open_link(server, &picomcp_lines);
    CHECK(arena.left < left);
    left = arena.left;
    IS(ERROR_UNSUPPORTED, picomcp_add_calls(link, &arena, hub, 1, NULL));
    CHECK(arena.left == left);
}

static void pass_bad_text(picomcp_request *call) {
    picomcp_member result[] = {picomcp_text("a", "\xff")};
    IS(ERROR_TEXT, picomcp_reply_text(call, "20 \xb0"));
    IS(ERROR_TEXT, picomcp_reply_string(call, (picomcp_string){"\xc3\xa9", 1}));
    IS(ERROR_TEXT, picomcp_fail(call, "\xed\xa0\x80"));
    IS(ERROR_TEXT, picomcp_progress(call, 1, 0, "\xff"));
    IS(ERROR_TEXT, picomcp_confirm(call, "\xff"));
    IS(ERROR_TEXT, picomcp_reply_structured(call, PICOMCP_LIST(result)));
    result[0] = picomcp_int(NULL, 1);
    IS(ERROR_NULL, picomcp_reply_structured(call, PICOMCP_LIST(result)));
    result[0] = picomcp_object("itself", PICOMCP_LIST(result));
    IS(ERROR_TABLE, picomcp_reply_structured(call, PICOMCP_LIST(result)));
    result[0].type = 0;
    IS(ERROR_TABLE, picomcp_reply_structured(call, PICOMCP_LIST(result)));
    reply_ok(call);
}

static void answer_as_another_kind(picomcp_request *call) {
    IS(ERROR_UNSUPPORTED, picomcp_reply_contents(call, "x"));
    IS(ERROR_UNSUPPORTED, picomcp_reply_prompt(call, "x"));
    IS(ERROR_UNSUPPORTED, picomcp_stream_blob(call));
    IS(ERROR_UNSUPPORTED, picomcp_stream_finish(call));
    reply_ok(call);
}

static void answer_twice(picomcp_request *call) {
    reply_ok(call);
    CHECK(all_refuse(call, PICOMCP_ERROR_ANSWERED));
    CHECK(picomcp_get_int32(picomcp_argument(call, "a"), 0) == 1);
}

static void answer_within_a_stream(picomcp_request *call) {
    picomcp_stream_text(call);
    IS(ERROR_ANSWERED, picomcp_reply_text(call, "x"));
    IS(ERROR_ANSWERED, picomcp_stream_text(call));
    picomcp_stream_write(call, "ok", 2);
    picomcp_stream_finish(call);
}

static void reenter(picomcp_request *call) {
    kept = call;
    CHECK(link_refuses(link, PICOMCP_ERROR_BUSY));
    reply_ok(call);
}

static bool write_and_reenter(void *context, const void *bytes, size_t length) {
    CHECK(link_refuses(link, PICOMCP_ERROR_BUSY) && all_refuse(kept, PICOMCP_ERROR_BUSY));
    return capture(context, bytes, length);
}

static void calls_from_callbacks(void) {
    answers_once(reenter);
    CHECK(all_refuse(kept, PICOMCP_ERROR_STALE));

    picomcp_config config = capturing(&picomcp_lines);
    config.write = write_and_reenter;
    picomcp_server *server = one_tool(reenter, PICOMCP_NONE);
    IS(OK, picomcp_open(&arena, server, &config, &link));
    IS(OK, feed(link, CALL("t", "") LINE("tools/list", "")));
    CHECK(count_sent("\"result\"") == 2);
}

void test_misuse(void) {
    null_pointers();
    bad_arenas();
    answers_once(pass_bad_text);
    answers_once(answer_as_another_kind);
    answers_once(answer_twice);
    answers_once(answer_within_a_stream);
    calls_from_callbacks();
    for (picomcp_status status = PICOMCP_ERROR_MISSING; status <= PICOMCP_CLOSED; status++) {
        CHECK(strcmp(picomcp_status_text(status), picomcp_status_text(99)) != 0);
    }
}
