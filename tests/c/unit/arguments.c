/* Each kind of schema: what it lists, what it refuses, and how its value is read. */
#include "rig.h"
#include <math.h>
#include <string.h>

static const char *const modes[] = {"slow", "fast"};
static const picomcp_property point[] = {PICOMCP_REQUIRED("x", NULL, PICOMCP_INT32(0, 9))};
static const picomcp_schema item = PICOMCP_OBJECT(point);
static const picomcp_property arguments[] = {
    PICOMCP_REQUIRED("on", "Whether.", PICOMCP_BOOLEAN),
    PICOMCP_OPTIONAL("small", NULL, PICOMCP_INT32(-5, 5)),
    PICOMCP_OPTIONAL("large", NULL, PICOMCP_INT64(INT64_MIN, INT64_MAX)),
    PICOMCP_OPTIONAL("single", NULL, PICOMCP_FLOAT(0.1, 0.5)),
    PICOMCP_OPTIONAL("double", NULL, PICOMCP_DOUBLE(0, INFINITY)),
    PICOMCP_OPTIONAL("text", NULL, PICOMCP_STRING),
    PICOMCP_OPTIONAL("short", NULL, PICOMCP_LIMITED_STRING(1, 3)),
    PICOMCP_OPTIONAL("mode", NULL, PICOMCP_CHOICE(modes)),
    PICOMCP_OPTIONAL("points", NULL, PICOMCP_ARRAY(&item, 0, 2)),
};

static void read_all(picomcp_request *call) {
    CHECK(picomcp_get_bool(picomcp_argument(call, "on"), false));
    CHECK(picomcp_get_int32(picomcp_argument(call, "small"), 0) == -5);
    CHECK(picomcp_get_int64(picomcp_argument(call, "large"), 0) == INT64_MIN);
    CHECK(picomcp_get_int32(picomcp_argument(call, "large"), 3) == 3);
    CHECK(picomcp_get_float(picomcp_argument(call, "single"), 0) == 0.1F);
    CHECK(picomcp_get_double(picomcp_argument(call, "double"), 0) == 1e300);
    CHECK(picomcp_equals(picomcp_get_string(picomcp_argument(call, "mode")), "fast"));
    CHECK(!picomcp_equals(picomcp_get_string(picomcp_argument(call, "mode")), "fas"));

    char buffer[4] = "xxx";
    picomcp_string brief = picomcp_get_string(picomcp_argument(call, "short"));
    IS(ERROR_SIZE, picomcp_copy(brief, buffer, 3));
    CHECK(buffer[0] == 0);
    IS(OK, picomcp_copy(brief, buffer, sizeof buffer));
    CHECK(strcmp(buffer, "\xc3\xa9\n") == 0);
    picomcp_string with_nul = picomcp_get_string(picomcp_argument(call, "text"));
    CHECK(with_nul.length == 3);
    IS(ERROR_TEXT, picomcp_copy(with_nul, buffer, sizeof buffer));

    int32_t digits = 0;
    picomcp_items points = picomcp_get_items(picomcp_argument(call, "points"));
    picomcp_value value;
    while (picomcp_next_item(&points, &value)) {
        digits = digits * 10 + picomcp_get_int32(picomcp_get_member(value, "x"), 0);
    }
    CHECK(!picomcp_next_item(&points, &value) && !picomcp_is_present(value));
    picomcp_reply_int(call, digits);
}

static void read_absent(picomcp_request *call) {
    char buffer[4];
    picomcp_value absent = picomcp_argument(call, "text");
    picomcp_items none = picomcp_get_items(absent);
    CHECK(!picomcp_is_present(absent) && !picomcp_is_present(picomcp_argument(call, "small")));
    CHECK(picomcp_get_int32(picomcp_argument(call, "small"), 4) == 4);
    CHECK(picomcp_get_int32(picomcp_argument(call, "on"), 4) == 4);
    CHECK(picomcp_get_string(absent).data == NULL);
    CHECK(!picomcp_is_present(picomcp_get_member(absent, "x")));
    IS(ERROR_MISSING, picomcp_copy(picomcp_get_string(absent), buffer, sizeof buffer));
    CHECK(!picomcp_next_item(&none, &absent));
    reply_ok(call);
}

static void must_not_run(picomcp_request *call) { CHECK(call == NULL); }

void test_arguments(void) {
    picomcp_link *link = serving(read_all, PICOMCP_LIST(arguments));
    IS(OK, feed(link, CALL("t", "\"on\":true,\"small\":\"-5\",\"large\":-9223372036854775808,\"single\":0.1,"
                                "\"double\":1e300,\"text\":\"a\\u0000b\",\"short\":\"\\u00e9\\n\",\"mode\":\"fast\","
                                "\"points\":[{\"x\":4},{\"x\":2.0}]")));
    SENT("\"text\":\"42\"");

    feed(link, LINE("tools/list", ""));
    SENT("\"on\":{\"type\":\"boolean\",\"description\":\"Whether.\"}");
    SENT("\"small\":{\"type\":\"integer\",\"minimum\":-5,\"maximum\":5}");
    SENT("\"single\":{\"type\":\"number\",\"minimum\":0.1,\"maximum\":0.5}");
    SENT("\"short\":{\"type\":\"string\",\"minLength\":1,\"maxLength\":3}");
    SENT("\"enum\":[\"slow\",\"fast\"]");
    SENT("\"required\":[\"x\"]},\"maxItems\":2}},\"required\":[\"on\"]}");

    feed(serving(read_absent, PICOMCP_LIST(arguments)), CALL("t", "\"on\":false,\"small\":null"));
    SENT("\"text\":\"ok\"");

    link = serving(must_not_run, PICOMCP_LIST(arguments));
    feed(link, CALL("t", ""));
    SENT("`on`: missing");
    feed(link, CALL("t", "\"on\":true,\"small\":6"));
    SENT("`small`: expected an integer from -5 to 5, got 6");
    feed(link, CALL("t", "\"on\":true,\"double\":-1"));
    SENT("`double`: expected a number from 0");
    feed(link, CALL("t", "\"on\":true,\"short\":\"\\u00e9\\u00e9\""));
    SENT("with room for only 3 bytes");
    feed(link, CALL("t", "\"on\":true,\"mode\":\"off\""));
    SENT("`mode`: expected one of");
    feed(link, CALL("t", "\"on\":true,\"points\":[{\"x\":1},{\"x\":10}]"));
    SENT("`points[1].x`: expected an integer from 0 to 9");
}
