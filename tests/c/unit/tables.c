/* Invalid tables are refused at the start, with the culprit, and take no memory. */
#include "rig.h"
#include <math.h>
#include <string.h>

static bool is_refused(picomcp_status wanted, const char *culprit, const picomcp_tool *tools, size_t count) {
    picomcp_server *server = (picomcp_server *)&arena;
    return picomcp_server_new(fresh(PLENTY), "test", "1", tools, count, &server) == wanted && server == NULL &&
           arena.left == PLENTY && strcmp(arena.culprit, culprit) == 0;
}

#define BAD_TOOLS(status, culprit, ...)                                    \
    do {                                                                   \
        const picomcp_tool tools[] = {__VA_ARGS__};                        \
        CHECK(is_refused(PICOMCP_##status, culprit, PICOMCP_LIST(tools))); \
    } while (0)

#define BAD_ARGUMENTS(status, culprit, ...)                                                  \
    do {                                                                                     \
        const picomcp_property arguments[] = {__VA_ARGS__};                                  \
        const picomcp_tool tool = PICOMCP_TOOL("t", NULL, PICOMCP_LIST(arguments), reply_ok); \
        CHECK(is_refused(PICOMCP_##status, culprit, &tool, 1));                              \
    } while (0)

#define BAD_SCHEMA(...) BAD_ARGUMENTS(ERROR_TABLE, "a", PICOMCP_REQUIRED("a", NULL, __VA_ARGS__))

static const picomcp_property upload[] = {PICOMCP_REQUIRED("a", NULL, PICOMCP_UPLOADED_BYTES(9))};

static void bad_tools(void) {
    BAD_TOOLS(ERROR_TABLE, "test", PICOMCP_TOOL(NULL, NULL, PICOMCP_NONE, reply_ok));
    BAD_TOOLS(ERROR_TABLE, "", PICOMCP_TOOL("", NULL, PICOMCP_NONE, reply_ok));
    BAD_TOOLS(ERROR_TABLE, "t", PICOMCP_TOOL("t", NULL, PICOMCP_NONE, NULL));
    BAD_TOOLS(ERROR_TEXT, "\xff", PICOMCP_TOOL("\xff", NULL, PICOMCP_NONE, reply_ok));
    BAD_TOOLS(ERROR_TEXT, "t", PICOMCP_TOOL("t", "20 \xb0", PICOMCP_NONE, reply_ok));
    BAD_TOOLS(ERROR_TABLE, "t", PICOMCP_TOOL("t", NULL, PICOMCP_NONE, reply_ok),
              PICOMCP_TOOL("u", NULL, PICOMCP_NONE, reply_ok), PICOMCP_TOOL("t", NULL, PICOMCP_NONE, reply_ok));
    BAD_TOOLS(ERROR_NULL, "t", {.name = "t", .argument_count = 1, .handler = reply_ok});
    BAD_TOOLS(ERROR_TABLE, "t", {.name = "t", .handler = reply_ok, .title = "Without details"});
    BAD_TOOLS(ERROR_TABLE, "t", PICOMCP_DETAILED_TOOL("t", NULL, PICOMCP_NONE, reply_ok, NULL, 32, PICOMCP_NONE));
    BAD_TOOLS(ERROR_TABLE, "t", PICOMCP_DETAILED_TOOL("t", NULL, PICOMCP_NONE, reply_ok, NULL,
                                                      PICOMCP_HINT_READ_ONLY | PICOMCP_HINT_DESTRUCTIVE, PICOMCP_NONE));
    BAD_TOOLS(ERROR_TABLE, "a", PICOMCP_DETAILED_TOOL("t", NULL, PICOMCP_NONE, reply_ok, NULL, 0, PICOMCP_LIST(upload)));
    CHECK(is_refused(PICOMCP_ERROR_NULL, "test", NULL, 1));
}

static void bad_schemas(void) {
    static const char *const twice[] = {"a", "a"};
    static const picomcp_schema endless = PICOMCP_ARRAY(&endless, 0, 1);
    BAD_SCHEMA({NULL, NULL, 0, 0, 0, 0});
    BAD_SCHEMA(PICOMCP_INT32(1, 0));
    BAD_SCHEMA(PICOMCP_INT32(0, UINT32_MAX));
    BAD_SCHEMA(PICOMCP_INT64(1, 0));
    BAD_SCHEMA(PICOMCP_FLOAT(1, 0));
    BAD_SCHEMA(PICOMCP_FLOAT(1e300, 1e301));
    BAD_SCHEMA(PICOMCP_DOUBLE(NAN, 0));
    BAD_SCHEMA(PICOMCP_DOUBLE(INFINITY, INFINITY));
    BAD_SCHEMA(PICOMCP_LIMITED_STRING(-1, 3));
    BAD_SCHEMA(PICOMCP_CHOICE(twice));
    BAD_SCHEMA({&picomcp_kind_choice, NULL, 0, 0, 0, 0});
    BAD_SCHEMA({&picomcp_kind_array, NULL, 0, 1, 0, 0});
    BAD_SCHEMA(PICOMCP_ARRAY(&endless, 0, 1));
    BAD_SCHEMA(PICOMCP_OBJECT(upload));
    BAD_ARGUMENTS(ERROR_TABLE, "a", PICOMCP_REQUIRED("a", NULL, PICOMCP_STRING),
                  PICOMCP_OPTIONAL("a", NULL, PICOMCP_BOOLEAN));
    BAD_ARGUMENTS(ERROR_TABLE, "b", PICOMCP_REQUIRED("a", NULL, PICOMCP_UPLOADED_TEXT(9)),
                  PICOMCP_REQUIRED("b", NULL, PICOMCP_UPLOADED_TEXT(9)));
}

/* The deepest tree that is accepted can also be listed. */
static void deep_schemas(void) {
    enum { DEEPEST = 8 };
    static const char *const names[] = {"leaf"};
    static picomcp_property chain[DEEPEST + 2];
    chain[0] = (picomcp_property)PICOMCP_REQUIRED("a", NULL, PICOMCP_CHOICE(names));
    for (int i = 1; i < DEEPEST + 2; i++) {
        chain[i] = (picomcp_property){"a", NULL, {&picomcp_kind_object, &chain[i - 1], 0, 1, 0, 0}, true};
    }
    feed(serving(reply_ok, &chain[DEEPEST], 1), LINE("tools/list", ""));
    SENT("\"enum\":[\"leaf\"]");
    BAD_ARGUMENTS(ERROR_TABLE, "a", chain[DEEPEST + 1]);
}

static void bad_offers(void) {
    static const picomcp_resource twice[] = {{"a://b", "a", NULL, NULL, reply_ok}, {"a://b", "b", NULL, NULL, reply_ok}};
    static const picomcp_resource unhandled[] = {{"a://{b}", "a", NULL, NULL, NULL}};
    static const picomcp_prompt_argument nameless[] = {{NULL, NULL, true}};
    static const picomcp_prompt prompts[] = {{"p", NULL, PICOMCP_LIST(nameless), reply_ok}};
    picomcp_server *server = one_tool(reply_ok, PICOMCP_NONE);
    size_t left = arena.left;
    IS(ERROR_TABLE, picomcp_offer_resources(server, &arena, PICOMCP_LIST(twice)));
    IS(ERROR_TABLE, picomcp_offer_templates(server, &arena, PICOMCP_LIST(unhandled)));
    IS(ERROR_TABLE, picomcp_offer_prompts(server, &arena, PICOMCP_LIST(prompts)));
    CHECK(arena.left == left && strcmp(arena.culprit, "p") == 0);
    feed(open_link(server, &picomcp_lines), LINE("server/discover", "") CALL("t", ""));
    CHECK(has_sent("\"text\":\"ok\"") && !has_sent("resources") && !has_sent("prompts"));
    IS(ERROR_UNSUPPORTED, picomcp_offer_resources(server, &arena, twice, 1));
    IS(ERROR_UNSUPPORTED, picomcp_set_instructions(server, "Too late."));
}

void test_tables(void) {
    bad_tools();
    bad_schemas();
    deep_schemas();
    bad_offers();
}
