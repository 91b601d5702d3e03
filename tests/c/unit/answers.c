/* Each way to answer a tool, a resource and a prompt. */
#include "rig.h"
#include <math.h>

static void say_float(picomcp_request *call) { picomcp_reply_float(call, 21.46F, 1); }
static void say_double(picomcp_request *call) { picomcp_reply_double(call, 0.1); }
static void say_nan(picomcp_request *call) { picomcp_reply_double(call, NAN); }
static void say_quotes(picomcp_request *call) { picomcp_reply_text(call, "\"\\\n"); }
static void say_nothing(picomcp_request *call) { (void)call; }
static void refuse(picomcp_request *request) { picomcp_fail(request, "too hot"); }

static void say_structure(picomcp_request *call) {
    picomcp_member items[] = {picomcp_int(NULL, INT64_MIN), picomcp_double(NULL, 0.1)};
    picomcp_member inner[] = {picomcp_text("\"", "\n"), picomcp_array("items", PICOMCP_LIST(items))};
    picomcp_member result[] = {
        picomcp_bool("on", true), picomcp_float("level", 0.33F), picomcp_object("inner", PICOMCP_LIST(inner))};
    IS(OK, picomcp_reply_structured(call, PICOMCP_LIST(result)));
}

static void stream_split(picomcp_request *request) {
    IS(OK, picomcp_stream_text(request));
    IS(OK, picomcp_stream_write(request, "caf\xc3", 4));
    IS(OK, picomcp_stream_write(request, NULL, 0));
    IS(OK, picomcp_stream_write(request, "\xa9", 1));
    IS(OK, picomcp_stream_finish(request));
}

static void stream_picture(picomcp_request *call) {
    picomcp_stream_image(call, "image/png");
    picomcp_stream_write(call, "a", 1);
    picomcp_stream_write(call, "bcd", 3);
    picomcp_stream_finish(call);
}

static void stream_failing(picomcp_request *call) {
    picomcp_stream_text(call);
    picomcp_stream_write(call, "half", 4);
    IS(OK, picomcp_stream_fail(call, "the card is gone"));
}

static void stream_abandoned(picomcp_request *call) { picomcp_stream_text(call); }

static void stream_bytes(picomcp_request *read) {
    picomcp_stream_blob(read);
    picomcp_stream_write(read, "\xff", 1);
    picomcp_stream_finish(read);
}

static void read_bytes(picomcp_request *read) { picomcp_reply_blob(read, "\0\1\2", 3); }

static void read_pin(picomcp_request *read) {
    char name[4];
    CHECK(picomcp_uri(read).length > 6);
    IS(ERROR_MISSING, picomcp_variable(read, "other", name, sizeof name));
    if (picomcp_variable(read, "name", name, sizeof name) == PICOMCP_OK) {
        picomcp_reply_contents(read, name);
    } else {
        CHECK(name[0] == 0);
        picomcp_reply_not_found(read);
    }
}

static void greet(picomcp_request *prompt) {
    char name[8];
    picomcp_copy(picomcp_get_string(picomcp_argument(prompt, "name")), name, sizeof name);
    picomcp_reply_prompt(prompt, name);
}

static void erase(picomcp_request *call) {
    picomcp_status answer = picomcp_confirm(call, "Sure?");
    if (answer != PICOMCP_ASKED) {
        picomcp_reply_text(call, answer == PICOMCP_OK ? "erased" : "kept");
    }
}

static void call_once(picomcp_handler handler) { IS(OK, feed(serving(handler, PICOMCP_NONE), CALL("t", ""))); }

static void tools_answer(void) {
    call_once(say_float);
    SENT("\"text\":\"21.5\"");
    call_once(say_double);
    SENT("\"text\":\"0.1\"");
    call_once(say_nan);
    SENT("-32603");
    call_once(say_quotes);
    SENT("\"text\":\"\\\"\\\\\\n\"");
    call_once(say_nothing);
    SENT("-32603");
    call_once(refuse);
    SENT("\"too hot\"}],\"isError\":true");
    call_once(say_structure);
    SENT("\"structuredContent\":{\"on\":true,\"level\":0.33,\"inner\":{\"\\\"\":\"\\n\","
         "\"items\":[-9223372036854775808,0.1]}}");
    call_once(stream_split);
    SENT("\"text\":\"caf\xc3\xa9\"}]");
    call_once(stream_picture);
    SENT("\"mimeType\":\"image/png\",\"data\":\"YWJjZA==\"");
    call_once(stream_failing);
    SENT("the card is gone\"}],\"isError\":true");
    call_once(stream_abandoned);
    SENT("\n{\"jsonrpc\":\"2.0\",\"id\":7,\"error\":{\"code\":-32603");
}

static void details_are_listed_and_kept_to(void) {
    static const picomcp_property results[] = {PICOMCP_REQUIRED("level", NULL, PICOMCP_FLOAT(0, 0.25))};
    static const picomcp_tool tools[] = {
        PICOMCP_DETAILED_TOOL("t", NULL, PICOMCP_NONE, say_structure, "Title",
                              PICOMCP_HINT_READ_ONLY | PICOMCP_HINT_CLOSED_WORLD, PICOMCP_LIST(results)),
        PICOMCP_DETAILED_TOOL("u", NULL, PICOMCP_NONE, reply_ok, NULL, PICOMCP_HINT_DESTRUCTIVE, PICOMCP_NONE),
    };
    picomcp_server *server;
    IS(OK, picomcp_server_new(fresh(PLENTY), "test", "1", PICOMCP_LIST(tools), &server));
    IS(OK, picomcp_set_instructions(server, "Be kind."));
    picomcp_link *link = open_link(server, &picomcp_lines);
    feed(link, LINE("tools/list", "") LINE("server/discover", ""));
    SENT("\"title\":\"Title\"");
    SENT("\"annotations\":{\"readOnlyHint\":true,\"openWorldHint\":false}");
    SENT("\"annotations\":{\"destructiveHint\":true}");
    CHECK(count_sent("outputSchema") == 1);
    SENT("\"instructions\":\"Be kind.\"");
    feed(link, CALL("t", ""));
    SENT("does not fit the tool's outputSchema: `level`");

    IS(OK, picomcp_server_new(fresh(PLENTY), "test", "1", PICOMCP_LIST(tools), &server));
    IS(OK, picomcp_set_page_bytes(server, 100));
    feed(open_link(server, &picomcp_lines), LINE("tools/list", ""));
    CHECK(has_sent("nextCursor") && !has_sent("\"name\":\"u\""));
}

static void resources_and_prompts_answer(void) {
    static const picomcp_resource resources[] = {
        {"a://blob", "same", NULL, "application/octet-stream", read_bytes},
        {"a://text", "same", "Text.", NULL, stream_split},
        {"a://bytes", "bytes", NULL, NULL, stream_bytes},
        {"a://broken", "broken", NULL, NULL, refuse},
    };
    static const picomcp_resource templates[] = {{"pin://{name}", "pin", NULL, NULL, read_pin}};
    static const picomcp_prompt_argument name[] = {{"name", NULL, true}};
    static const picomcp_prompt prompts[] = {{"other", NULL, PICOMCP_NONE, refuse},
                                             {"greet", NULL, PICOMCP_LIST(name), greet}};
    picomcp_server *server = one_tool(reply_ok, PICOMCP_NONE);
    IS(OK, picomcp_offer_templates(server, &arena, PICOMCP_LIST(templates)));
    IS(OK, picomcp_offer_resources(server, &arena, PICOMCP_LIST(resources)));
    IS(OK, picomcp_offer_prompts(server, &arena, PICOMCP_LIST(prompts)));
    picomcp_link *link = open_link(server, &picomcp_lines);
    feed(link, READ("a://blob") READ("a://text") READ("a://bytes") READ("a://broken") READ("pin://a%20b"));
    SENT("\"mimeType\":\"application/octet-stream\",\"blob\":\"AAEC\"");
    SENT("\"a://text\",\"text\":\"caf\xc3\xa9\"");
    SENT("\"blob\":\"/w==\"");
    SENT("\"code\":-32603,\"message\":\"too hot\"");
    SENT("\"text\":\"a b\"");
    feed(link, READ("pin://long") READ("pin://a%00"));
    CHECK(count_sent("\"error\"") == 2);
    feed(link, LINE("prompts/get", "\"name\":\"greet\",\"arguments\":{\"name\":\"Ada\"},"));
    SENT("\"text\":\"Ada\"");
    feed(link, LINE("prompts/get", "\"name\":\"greet\","));
    SENT("-32602");
}

#define ANSWERED(response) LINE("tools/call", "\"name\":\"t\",\"inputResponses\":{\"Sure?\":" response "},")

static void the_user_confirms(void) {
    picomcp_link *link = serving(erase, PICOMCP_NONE);
    feed(link, CALL("t", ""));
    SENT("input_required");
    feed(link, ANSWERED("{\"action\":\"accept\",\"content\":{\"confirm\":true}}"));
    SENT("erased");
    feed(link, ANSWERED("{\"action\":\"accept\",\"content\":{\"confirm\":false}}") ANSWERED("{\"action\":\"cancel\"}"));
    CHECK(count_sent("kept") == 2);
}

void test_answers(void) {
    tools_answer();
    details_are_listed_and_kept_to();
    resources_and_prompts_answer();
    the_user_confirms();
}
