/* Logging, Roots and Sampling. Each use must make the compiler warn. */
#include "rig.h"

static void ask_roots(picomcp_request *call) {
    picomcp_value result;
    IS(ERROR_MISSING, picomcp_log(call, "loud", "x"));
    IS(OK, picomcp_log(call, "warning", "asking"));
    if (picomcp_ask_roots(call, &result) == PICOMCP_OK) {
        picomcp_items roots = picomcp_get_items(picomcp_get_member(result, "roots"));
        CHECK(picomcp_next_item(&roots, &result));
        picomcp_reply_string(call, picomcp_get_string(picomcp_get_member(result, "uri")));
    }
}

static void ask_model(picomcp_request *call) {
    picomcp_value result;
    if (picomcp_ask_model(call, "Hello?", 10, &result) == PICOMCP_OK) {
        picomcp_reply_string(call, picomcp_get_string(picomcp_get_member(result, "model")));
    }
}

void test_deprecated(void) {
    picomcp_link *link = serving(ask_roots, PICOMCP_NONE);
    feed(link, CALL("t", ""));
    CHECK(has_sent("\"level\":\"warning\",\"data\":\"asking\"") && has_sent("roots/list"));
    feed(link, LINE("tools/call", "\"name\":\"t\",\"inputResponses\":{\"roots\":{\"roots\":[{\"uri\":\"file:///a\"}]}},"));
    SENT("\"text\":\"file:///a\"");

    link = serving(ask_model, PICOMCP_NONE);
    feed(link, CALL("t", ""));
    CHECK(has_sent("sampling/createMessage") && has_sent("Hello?"));
    feed(link, LINE("tools/call", "\"name\":\"t\",\"inputResponses\":{\"sample\":{\"role\":\"assistant\","
                                  "\"model\":\"small\",\"content\":{\"type\":\"text\",\"text\":\"Hi\"}}},"));
    SENT("\"text\":\"small\"");
}
