/* Each of the header's macros gives enough memory. A failure shows what is needed. */
#include "rig.h"

static size_t mark;

static bool took_at_most(picomcp_status status, size_t allowed) {
    size_t taken = mark - arena.left;
    mark = arena.left;
    forget_output();
    for (size_t unit = 10000; unit != 0; unit /= 10) {
        char digit = (char)('0' + taken / unit % 10);
        capture(NULL, &digit, 1);
    }
    return status == PICOMCP_OK && taken <= allowed;
}

#define TAKES(size, call) CHECK(took_at_most(call, size))

static void ignore_piece(void *context, picomcp_string tool, size_t offset, const void *bytes, size_t length) {
    (void)context, (void)tool, (void)offset, (void)bytes, (void)length;
}

static picomcp_status open_on(picomcp_server *server, const picomcp_transport *transport) {
    static const char *const hosts[] = {"a"};
    static const picomcp_token tokens[] = {{"secret", "owner"}, {"other", "guest"}};
    static const picomcp_endpoint endpoint = {"/mcp", PICOMCP_LIST(hosts), PICOMCP_NONE, PICOMCP_LIST(tokens), false};
    static const picomcp_uploader uploader = {ignore_piece, NULL};
    picomcp_config config = {transport, capture, 65, 33, 1, mark_flush, NULL, 0, &endpoint, &uploader};
    picomcp_link *link;
    return picomcp_open(&arena, server, &config, &link);
}

void test_sizes(void) {
    static const char *const names[] = {"a", "b", "c"};
    static const picomcp_schema item = PICOMCP_CHOICE(names);
    static const picomcp_property one[] = {PICOMCP_REQUIRED("a", NULL, PICOMCP_BOOLEAN)};
    static const picomcp_property nested[] = {PICOMCP_REQUIRED("a", NULL, PICOMCP_ARRAY(&item, 0, 1))};
    static const picomcp_tool tools[] = {
        PICOMCP_TOOL("a", NULL, PICOMCP_NONE, reply_ok),
        PICOMCP_TOOL("b", NULL, PICOMCP_LIST(one), reply_ok),
        PICOMCP_DETAILED_TOOL("c", NULL, PICOMCP_LIST(nested), reply_ok, NULL, 0, PICOMCP_LIST(one)),
    };
    static const picomcp_resource resources[] = {{"a://a", "a", NULL, NULL, reply_ok},
                                                 {"a://b", "b", NULL, NULL, reply_ok}};
    static const picomcp_prompt_argument arguments[] = {{"a", NULL, true}};
    static const picomcp_prompt prompts[] = {{"a", NULL, PICOMCP_LIST(arguments), reply_ok}};
    picomcp_server *server;
    picomcp_hub *hub;
    mark = fresh(PLENTY)->left;
    TAKES(PICOMCP_SERVER_SIZE(0, 0), picomcp_server_new(&arena, "a", "1", PICOMCP_NONE, &server));
    TAKES(PICOMCP_SERVER_SIZE(1, 0), picomcp_server_new(&arena, "a", "1", tools, 1, &server));
    TAKES(PICOMCP_SERVER_SIZE(1, 1), picomcp_server_new(&arena, "a", "1", tools + 1, 1, &server));
    TAKES(PICOMCP_SERVER_SIZE(3, 8), picomcp_server_new(&arena, "a", "1", PICOMCP_LIST(tools), &server));
    TAKES(PICOMCP_RESOURCES_SIZE(0), picomcp_offer_resources(server, &arena, PICOMCP_NONE));
    TAKES(PICOMCP_RESOURCES_SIZE(2), picomcp_offer_resources(server, &arena, PICOMCP_LIST(resources)));
    TAKES(PICOMCP_RESOURCES_SIZE(2), picomcp_offer_templates(server, &arena, PICOMCP_LIST(resources)));
    TAKES(PICOMCP_PROMPTS_SIZE(1, 1), picomcp_offer_prompts(server, &arena, PICOMCP_LIST(prompts)));

    const size_t base = PICOMCP_LINK_SIZE(65, 33, 1);
    TAKES(base, open_on(server, &picomcp_lines));
    TAKES(base + PICOMCP_UPLOADS_SIZE, open_on(server, &picomcp_lines_with_uploads));
    TAKES(base + PICOMCP_CHECKED_SIZE, open_on(server, &picomcp_checked));
    TAKES(base + PICOMCP_MESSAGES_SIZE, open_on(server, &picomcp_messages));
    TAKES(base + PICOMCP_HTTP_SIZE(3), open_on(server, &picomcp_http));

    TAKES(PICOMCP_HUB_SIZE, picomcp_hub_new(&arena, &hub));
    picomcp_link *link = open_link(server, &picomcp_lines_with_tables);
    mark = arena.left;
    TAKES(PICOMCP_CALLS_SIZE(1), picomcp_add_calls(link, &arena, hub, 1, NULL));
    TAKES(PICOMCP_SUBSCRIPTIONS_SIZE(0), picomcp_add_subscriptions(link, &arena, hub, 0));
    link = open_link(server, &picomcp_lines_with_tables);
    mark = arena.left;
    TAKES(PICOMCP_CALLS_SIZE(9), picomcp_add_calls(link, &arena, hub, 9, NULL));
    TAKES(PICOMCP_SUBSCRIPTIONS_SIZE(9), picomcp_add_subscriptions(link, &arena, hub, 9));
    TAKES(PICOMCP_PARKING_SIZE(9), picomcp_add_parking(link, &arena, 9));
}
