/* Checks, a captured output and a fresh arena. They run on the host and on a board alike. */
#ifndef RIG_H
#define RIG_H

#include <picomcp.h>

#define TEXT_(token) #token
#define LINE_(line) TEXT_(line)
#define CHECK(condition) check(condition, __FILE__ ":" LINE_(__LINE__) ": " #condition)
#define IS(status, call) CHECK((call) == PICOMCP_##status)
#define SENT(text) CHECK(has_sent(text))

#define META                                                                                           \
    "\"_meta\":{\"io.modelcontextprotocol/protocolVersion\":\"2026-07-28\",\"progressToken\":\"p\"," \
    "\"io.modelcontextprotocol/logLevel\":\"info\",\"io.modelcontextprotocol/clientCapabilities\":"    \
    "{\"elicitation\":{},\"roots\":{},\"sampling\":{}}}"
#define FRAME(method, params) "{\"jsonrpc\":\"2.0\",\"id\":7,\"method\":\"" method "\",\"params\":{" params META "}}"
#define LINE(method, params) FRAME(method, params) "\n"
#define CALL(tool, arguments) LINE("tools/call", "\"name\":\"" tool "\",\"arguments\":{" arguments "},")
#define READ(uri) LINE("resources/read", "\"uri\":\"" uri "\",")

void check(bool holds, const char *what);

/* An arena of exactly `size` bytes. It ends whatever was made from the one before. */
picomcp_arena *fresh(size_t size);
/* A configuration that writes to the capture, with buffers of 1024, 64 and 16 bytes. */
picomcp_config capturing(const picomcp_transport *transport);
#define PLENTY 32768
/* A link in a fresh arena, to a server whose one tool is `t`. */
picomcp_link *serving(picomcp_handler handler, const picomcp_property *arguments, size_t count);
picomcp_link *open_link(picomcp_server *server, const picomcp_transport *transport);
picomcp_server *one_tool(picomcp_handler handler, const picomcp_property *arguments, size_t count);

extern picomcp_arena arena;
extern char sent[];
bool capture(void *context, const void *bytes, size_t length);
/* A flush callback that captures a `|`. */
bool mark_flush(void *context);
void forget_output(void);
/* Forgets the output, and feeds `text`. */
picomcp_status feed(picomcp_link *link, const char *text);
bool has_sent(const char *text);
size_t count_sent(const char *text);

void reply_ok(picomcp_request *call);

void test_arguments(void);
void test_answers(void);
void test_deferral(void);
void test_misuse(void);
void test_sizes(void);
void test_tables(void);
void test_transports(void);
void test_deprecated(void);

#endif
