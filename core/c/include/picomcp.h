/* picomcp: the Model Context Protocol for C firmware, with no heap, no global and no thread.
 * The manual is docs/c.md. C99, and C++11.
 *
 * What no function can check:
 *  - Tables, their strings and an arena's memory outlive all that is made from them.
 *  - One thread at a time uses a link. Only picomcp_announce may be called from an interrupt.
 *  - A callback returns: no longjmp or exception leaves it.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef PICOMCP_H
#define PICOMCP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Statuses ------------------------------------------------------------------------------- */

/* Errors are negative. But for the last three, a function that returns one has changed nothing. */
typedef int32_t picomcp_status;
enum {
    PICOMCP_OK = 0,
    PICOMCP_ASKED = 1,              /* A question was sent. Return, and the handler runs again. */
    PICOMCP_DECLINED = 2,           /* The user did not agree. */
    PICOMCP_CLOSED = 3,             /* The client has gone. The link is ready for the next. */
    PICOMCP_ERROR_NULL = -1,        /* A pointer is null. */
    PICOMCP_ERROR_SIZE = -2,        /* An arena or a buffer is too small. */
    PICOMCP_ERROR_ALIGNMENT = -3,   /* An arena is not aligned to 8 bytes. */
    PICOMCP_ERROR_TABLE = -4,       /* A table is invalid. See the arena's `culprit`. */
    PICOMCP_ERROR_TEXT = -5,        /* A text is not UTF-8, or holds a NUL that a copy would end at. */
    PICOMCP_ERROR_ANSWERED = -6,    /* The request has been answered or deferred. */
    PICOMCP_ERROR_STALE = -7,       /* The request's handler has returned, or the ticket is void. */
    PICOMCP_ERROR_BUSY = -8,        /* It was called from inside one of the link's callbacks. */
    PICOMCP_ERROR_UNSUPPORTED = -9, /* It does not apply to this request, link or server. */
    PICOMCP_ERROR_WRITE = -10,      /* A write failed, so the link starts over, as after a reset. */
    PICOMCP_ERROR_FULL = -11,       /* The call cannot be deferred. The client is told why. */
    PICOMCP_ERROR_MISSING = -12     /* There is no such value. The buffer for it is left empty. */
};

const char *picomcp_status_text(picomcp_status status);

/* ---- Memory --------------------------------------------------------------------------------- */

/* The functions that make something take its memory from the front of an arena. */
typedef struct picomcp_arena {
    void *next;
    size_t left;
    const char *culprit; /* After an error in a table: the name that was read last. */
} picomcp_arena;

/* Defines the static arena `name`. Its size is a sum of the macros below. */
#define PICOMCP_ARENA(name, size)                    \
    static uint64_t name##_memory[((size) + 7) / 8]; \
    static picomcp_arena name = {name##_memory, sizeof name##_memory, NULL}

#define PICOMCP_BYTES_(on32, on64) ((size_t)(sizeof(void *) == 4 ? (on32) : (on64)))
#define PICOMCP_ROUND_(bytes) (((size_t)(bytes) + 7) / 8 * 8)

/* `parts` counts each property at any depth, each array's items, each name of a choice, and each
 * tool that has results. */
#define PICOMCP_SERVER_SIZE(tools, parts) \
    (PICOMCP_BYTES_(176, 448) + (tools) * PICOMCP_BYTES_(80, 160) + (parts) * PICOMCP_BYTES_(56, 104))
/* For one call of picomcp_offer_resources or picomcp_offer_templates. */
#define PICOMCP_RESOURCES_SIZE(count) (PICOMCP_BYTES_(24, 48) + (count) * PICOMCP_BYTES_(96, 160))
#define PICOMCP_PROMPTS_SIZE(prompts, arguments) \
    (PICOMCP_BYTES_(24, 48) + ((prompts) + (arguments)) * PICOMCP_BYTES_(56, 104))

/* A link, given the three sizes in its picomcp_config. */
#define PICOMCP_LINK_SIZE(frame, output, scratch) \
    (PICOMCP_BYTES_(400, 1024) + PICOMCP_ROUND_(frame) + PICOMCP_ROUND_(output) + PICOMCP_ROUND_(scratch))
/* Add these to it. `names` counts an endpoint's hosts, origins and tokens. */
#define PICOMCP_CHECKED_SIZE PICOMCP_BYTES_(320, 384)
#define PICOMCP_MESSAGES_SIZE PICOMCP_BYTES_(24, 40)
#define PICOMCP_HTTP_SIZE(names) (PICOMCP_BYTES_(400, 640) + (names) * PICOMCP_BYTES_(16, 32))
#define PICOMCP_UPLOADS_SIZE PICOMCP_BYTES_(176, 640)

#define PICOMCP_HUB_SIZE PICOMCP_BYTES_(96, 112)
#define PICOMCP_CALLS_SIZE(calls) (PICOMCP_BYTES_(48, 88) + (calls) * PICOMCP_BYTES_(152, 184))
#define PICOMCP_SUBSCRIPTIONS_SIZE(uris) (PICOMCP_BYTES_(576, 768) + (uris) * PICOMCP_BYTES_(104, 128))
#define PICOMCP_PARKING_SIZE(bytes) (PICOMCP_BYTES_(128, 224) + PICOMCP_ROUND_(bytes))

/* An array and its length, where a function or a macro takes both. */
#define PICOMCP_LIST(array) (array), sizeof(array) / sizeof((array)[0])
#define PICOMCP_NONE NULL, 0

/* ---- Schemas -------------------------------------------------------------------------------- */

/* What a value must be. Write one with a macro below. */
typedef struct picomcp_kind picomcp_kind;
typedef struct picomcp_schema {
    const picomcp_kind *kind;
    const void *parts;
    int64_t min, max;
    double low, high;
} picomcp_schema;

/* A member of an object, such as an argument. A description may be NULL, here and everywhere. */
typedef struct picomcp_property {
    const char *name;
    const char *description;
    picomcp_schema schema;
    bool required;
} picomcp_property;

#define PICOMCP_REQUIRED(name, description, ...) {name, description, __VA_ARGS__, true}
#define PICOMCP_OPTIONAL(name, description, ...) {name, description, __VA_ARGS__, false}

extern const picomcp_kind picomcp_kind_boolean, picomcp_kind_int32, picomcp_kind_int64, picomcp_kind_float,
    picomcp_kind_double, picomcp_kind_string, picomcp_kind_limited_string, picomcp_kind_choice, picomcp_kind_array,
    picomcp_kind_object, picomcp_kind_uploaded_bytes, picomcp_kind_uploaded_text;

/* Makes the compiler check that `pointer` points to that type. */
#define PICOMCP_TYPED_(type, pointer) (1 ? (pointer) : (type const *)0)
#define PICOMCP_COUNT_(array) ((int64_t)(sizeof(array) / sizeof((array)[0])))

/* Ranges include both ends. An infinite end of a float's is no bound. */
#define PICOMCP_BOOLEAN {&picomcp_kind_boolean, NULL, 0, 0, 0, 0}
#define PICOMCP_INT32(min, max) {&picomcp_kind_int32, NULL, min, max, 0, 0}
#define PICOMCP_INT64(min, max) {&picomcp_kind_int64, NULL, min, max, 0, 0}
#define PICOMCP_FLOAT(min, max) {&picomcp_kind_float, NULL, 0, 0, min, max}
#define PICOMCP_DOUBLE(min, max) {&picomcp_kind_double, NULL, 0, 0, min, max}
#define PICOMCP_STRING {&picomcp_kind_string, NULL, 0, 0, 0, 0}
/* At least `min` characters in at most `max` bytes, so that it fits a char[max + 1]. */
#define PICOMCP_LIMITED_STRING(min, max) {&picomcp_kind_limited_string, NULL, min, max, 0, 0}
/* One of an array of strings. */
#define PICOMCP_CHOICE(names) \
    {&picomcp_kind_choice, PICOMCP_TYPED_(const char *, names), 0, PICOMCP_COUNT_(names), 0, 0}
/* From `min` to `max` values that each fit the picomcp_schema at `items`. */
#define PICOMCP_ARRAY(items, min, max) {&picomcp_kind_array, PICOMCP_TYPED_(picomcp_schema, items), min, max, 0, 0}
/* An object with an array of picomcp_property. Objects and arrays nest at most 8 deep. */
#define PICOMCP_OBJECT(properties) \
    {&picomcp_kind_object, PICOMCP_TYPED_(picomcp_property, properties), 0, PICOMCP_COUNT_(properties), 0, 0}
/* Up to `max` bytes that go to the picomcp_uploader in pieces. A tool may have one, at the top. */
#define PICOMCP_UPLOADED_BYTES(max) {&picomcp_kind_uploaded_bytes, NULL, 0, max, 0, 0}
#define PICOMCP_UPLOADED_TEXT(max) {&picomcp_kind_uploaded_text, NULL, 0, max, 0, 0}

/* ---- Servers -------------------------------------------------------------------------------- */

typedef struct picomcp_server picomcp_server;
/* It is valid until its handler returns. If that has not answered, the client gets error -32603.
 * To answer later, keep a ticket from picomcp_defer: this pointer will name the link's next request. */
typedef struct picomcp_request picomcp_request;
typedef void (*picomcp_handler)(picomcp_request *request);

typedef struct picomcp_details picomcp_details;
extern const picomcp_details picomcp_tool_details;

typedef struct picomcp_tool {
    const char *name;
    const char *description;
    const picomcp_property *arguments;
    size_t argument_count;
    picomcp_handler handler; /* It runs only with arguments that fit. */
    const picomcp_details *details; /* &picomcp_tool_details, if any field below is set. */
    const char *title;
    uint32_t hints;
    const picomcp_property *results; /* If there are any, success is picomcp_reply_structured. */
    size_t result_count;
} picomcp_tool;

enum {
    PICOMCP_HINT_READ_ONLY = 1,
    PICOMCP_HINT_DESTRUCTIVE = 2,
    PICOMCP_HINT_NOT_DESTRUCTIVE = 4,
    PICOMCP_HINT_IDEMPOTENT = 8,
    PICOMCP_HINT_CLOSED_WORLD = 16
};

/* `arguments` and `results` are each a PICOMCP_LIST or PICOMCP_NONE. */
#define PICOMCP_TOOL(name, description, arguments, handler) \
    {name, description, arguments, handler, NULL, NULL, 0, NULL, 0}
#define PICOMCP_DETAILED_TOOL(name, description, arguments, handler, title, hints, results) \
    {name, description, arguments, handler, &picomcp_tool_details, title, hints, results}

/* Checks the tools, and makes a server of them. The suffix fails the link with another version. */
#define picomcp_server_new picomcp_server_new_abi1
picomcp_status picomcp_server_new(picomcp_arena *arena, const char *name, const char *version,
                                  const picomcp_tool *tools, size_t count, picomcp_server **server);

/* A resource, or a template whose `uri` is a pattern such as "pin://{number}". */
typedef struct picomcp_resource {
    const char *uri;
    const char *name;
    const char *description;
    const char *mime_type; /* May be NULL. */
    picomcp_handler handler;
} picomcp_resource;

typedef struct picomcp_prompt_argument {
    const char *name;
    const char *description;
    bool required;
} picomcp_prompt_argument;

typedef struct picomcp_prompt {
    const char *name;
    const char *description;
    const picomcp_prompt_argument *arguments;
    size_t argument_count;
    picomcp_handler handler;
} picomcp_prompt;

/* Call these before the server's first picomcp_open. After that it does not change. */
picomcp_status picomcp_offer_resources(picomcp_server *server, picomcp_arena *arena,
                                       const picomcp_resource *resources, size_t count);
picomcp_status picomcp_offer_templates(picomcp_server *server, picomcp_arena *arena,
                                       const picomcp_resource *templates, size_t count);
picomcp_status picomcp_offer_prompts(picomcp_server *server, picomcp_arena *arena, const picomcp_prompt *prompts,
                                     size_t count);
/* Tells the model how to use the server as a whole. */
picomcp_status picomcp_set_instructions(picomcp_server *server, const char *instructions);
/* Sends lists in pages of at most so many bytes, for links that cap a message. */
picomcp_status picomcp_set_page_bytes(picomcp_server *server, uint16_t bytes);

/* ---- Links ---------------------------------------------------------------------------------- */

/* The state of one client's connection. Any number may share a server. */
typedef struct picomcp_link picomcp_link;

/* UTF-8 with no NUL at its end. `data` is NULL where there is no string. */
typedef struct picomcp_string {
    const char *data;
    size_t length;
} picomcp_string;

/* `_with_tables` admits the picomcp_add_ functions, and `_with_uploads` those and uploads. */
typedef struct picomcp_transport picomcp_transport;
/* One frame on each line, as on a UART. */
extern const picomcp_transport picomcp_lines, picomcp_lines_with_tables, picomcp_lines_with_uploads;
/* The same, with checksums and repair when the peer is `picomcp bridge`. */
extern const picomcp_transport picomcp_checked, picomcp_checked_with_tables, picomcp_checked_with_uploads;
/* One frame in each message, as on a WebSocket. `flush` ends a message. */
extern const picomcp_transport picomcp_messages, picomcp_messages_with_tables, picomcp_messages_with_uploads;
/* Streamable HTTP on one socket. */
extern const picomcp_transport picomcp_http, picomcp_http_with_tables, picomcp_http_with_uploads;

typedef struct picomcp_token {
    const char *secret;
    const char *principal;
} picomcp_token;

typedef struct picomcp_endpoint {
    const char *path;
    const char *const *hosts; /* What `Host` may hold. NULL admits the loopback names. */
    size_t host_count;
    const char *const *origins; /* What `Origin` may hold. NULL admits the loopback names. */
    size_t origin_count;
    const picomcp_token *tokens; /* Unless this is NULL, a request needs one as its bearer token. */
    size_t token_count;
    bool any_ip_address; /* Also admits any IP address in `Host`. */
} picomcp_endpoint;

/* An upload's pieces are followed by its tool's handler, or else by `aborted`, which may be NULL.
 * So stage the pieces, and commit in the handler. */
typedef struct picomcp_uploader {
    void (*piece)(void *context, picomcp_string tool, size_t offset, const void *bytes, size_t length);
    void (*aborted)(void *context);
} picomcp_uploader;

/* The fields after `output_size` may be zero, unless the transport needs them. */
typedef struct picomcp_config {
    const picomcp_transport *transport;
    /* Takes all the bytes, waiting if it must. `false` says that the client has gone. */
    bool (*write)(void *context, const void *bytes, size_t length);
    size_t frame_size;   /* Holds a request. 1024 suits most tools, and 64 is the least. */
    size_t output_size;  /* Replies of any length stream through it. 64 is plenty, and 32 the least. */
    size_t scratch_size; /* Structured results need some. A longer one is encoded in several passes. */
    bool (*flush)(void *context); /* Called after each reply. */
    void *context;                /* For every callback, and picomcp_context. */
    size_t credit; /* On a checked link: the bytes that the driver holds unread. 0 stands for 128. */
    const picomcp_endpoint *endpoint;
    const picomcp_uploader *uploader;
} picomcp_config;

/* The configuration is copied, but not what it points to. */
picomcp_status picomcp_open(picomcp_arena *arena, picomcp_server *server, const picomcp_config *config,
                            picomcp_link **link);
/* Takes input in pieces of any size, and serves every request that it completes. After
 * PICOMCP_CLOSED or PICOMCP_ERROR_WRITE the rest of the bytes are dropped: close the socket. */
picomcp_status picomcp_feed(picomcp_link *link, const void *bytes, size_t length);
/* Sends what has been announced. */
picomcp_status picomcp_poll(picomcp_link *link);
/* Says that bytes went missing here, as in an overrun. The request that they were in is refused. */
picomcp_status picomcp_lose_input(picomcp_link *link);
/* On a message link: says that the bytes fed so far are a whole message. */
picomcp_status picomcp_end_message(picomcp_link *link);
/* On HTTP, when the socket has been quiet: keeps an open stream alive, or returns PICOMCP_CLOSED. */
picomcp_status picomcp_keep_alive(picomcp_link *link);
/* Serves a last line, ends subscriptions, fails deferred calls, and returns PICOMCP_CLOSED. */
picomcp_status picomcp_end_input(picomcp_link *link);
/* Forgets a client that has gone, and cancels its calls. */
picomcp_status picomcp_reset(picomcp_link *link);

/* ---- Reading a request ---------------------------------------------------------------------- */

/* A JSON value, or its absence. Values and strings are valid until their handler returns. */
typedef struct picomcp_value {
    const void *opaque[2];
} picomcp_value;
typedef struct picomcp_items {
    const void *opaque[3];
} picomcp_items;

/* An argument of a tool or a prompt. */
picomcp_value picomcp_argument(picomcp_request *request, const char *name);
void *picomcp_context(picomcp_request *request);
/* Whose token came with an HTTP request. Otherwise it is empty. */
picomcp_string picomcp_principal(picomcp_request *request);
/* The resource that is read. */
picomcp_string picomcp_uri(picomcp_request *request);
/* A template's variable, decoded and with its NUL. One that does not fit counts as missing. */
picomcp_status picomcp_variable(picomcp_request *request, const char *name, char *buffer, size_t size);

/* A null counts as absent. A getter gives its fallback for what is absent or of another type. */
bool picomcp_is_present(picomcp_value value);
bool picomcp_get_bool(picomcp_value value, bool fallback);
int32_t picomcp_get_int32(picomcp_value value, int32_t fallback);
int64_t picomcp_get_int64(picomcp_value value, int64_t fallback);
float picomcp_get_float(picomcp_value value, float fallback);
double picomcp_get_double(picomcp_value value, double fallback);
picomcp_string picomcp_get_string(picomcp_value value);
picomcp_value picomcp_get_member(picomcp_value object, const char *name);
picomcp_items picomcp_get_items(picomcp_value array);
bool picomcp_next_item(picomcp_items *items, picomcp_value *item);

/* Copies the whole string and a NUL to a buffer apart from it, or leaves that buffer empty. */
picomcp_status picomcp_copy(picomcp_string string, char *buffer, size_t size);
bool picomcp_equals(picomcp_string string, const char *text);

/* ---- Answering ------------------------------------------------------------------------------ */

/* For a tool. A number that is not finite reaches the client as error -32603. */
picomcp_status picomcp_reply_text(picomcp_request *request, const char *text);
picomcp_status picomcp_reply_string(picomcp_request *request, picomcp_string string);
picomcp_status picomcp_reply_int(picomcp_request *request, int64_t number);
picomcp_status picomcp_reply_float(picomcp_request *request, float number, uint8_t places); /* Up to 9. */
picomcp_status picomcp_reply_double(picomcp_request *request, double number);
/* For a resource. */
picomcp_status picomcp_reply_contents(picomcp_request *request, const char *text);
picomcp_status picomcp_reply_blob(picomcp_request *request, const void *bytes, size_t length);
picomcp_status picomcp_reply_not_found(picomcp_request *request);
/* For a prompt: one message from the user. */
picomcp_status picomcp_reply_prompt(picomcp_request *request, const char *text);
/* For any. From a tool it is a result with `isError`, which the model reads. */
picomcp_status picomcp_fail(picomcp_request *request, const char *reason);

/* Goes ahead of the answer, if the client asked and `done` has grown. `total` may be 0, and
 * `message` NULL. */
picomcp_status picomcp_progress(picomcp_request *request, uint32_t done, uint32_t total, const char *message);
/* In a tool: go on only after PICOMCP_OK. Ask once in a call, in the same words each time. A legacy
 * client can be asked only after picomcp_add_parking. */
picomcp_status picomcp_confirm(picomcp_request *request, const char *message);

/* An answer in parts: begin it, write, and finish or fail, all in one handler. A part may end
 * inside a character. Text that is not UTF-8 makes the answer fail when it is finished. */
picomcp_status picomcp_stream_text(picomcp_request *request); /* For a tool or a resource. */
picomcp_status picomcp_stream_image(picomcp_request *request, const char *mime_type); /* For a tool. */
picomcp_status picomcp_stream_blob(picomcp_request *request);                         /* For a resource. */
picomcp_status picomcp_stream_write(picomcp_request *request, const void *bytes, size_t length);
picomcp_status picomcp_stream_finish(picomcp_request *request);
picomcp_status picomcp_stream_fail(picomcp_request *request, const char *reason);

/* A part of a structured result. Make one with a function below. In an array it needs no name. */
typedef struct picomcp_member {
    const char *name;
    const char *text;
    const void *parts;
    size_t count;
    int64_t integer;
    double number;
    uint32_t type;
} picomcp_member;

enum {
    PICOMCP_TYPE_BOOL = 1,
    PICOMCP_TYPE_INT = 2,
    PICOMCP_TYPE_FLOAT = 3,
    PICOMCP_TYPE_DOUBLE = 4,
    PICOMCP_TYPE_TEXT = 5,
    PICOMCP_TYPE_ARRAY = 6,
    PICOMCP_TYPE_OBJECT = 7
};

static inline picomcp_member picomcp_bool(const char *name, bool value) {
    picomcp_member member = {name, NULL, NULL, 0, value ? 1 : 0, 0, PICOMCP_TYPE_BOOL};
    return member;
}
static inline picomcp_member picomcp_int(const char *name, int64_t value) {
    picomcp_member member = {name, NULL, NULL, 0, value, 0, PICOMCP_TYPE_INT};
    return member;
}
static inline picomcp_member picomcp_float(const char *name, float value) {
    picomcp_member member = {name, NULL, NULL, 0, 0, (double)value, PICOMCP_TYPE_FLOAT};
    return member;
}
static inline picomcp_member picomcp_double(const char *name, double value) {
    picomcp_member member = {name, NULL, NULL, 0, 0, value, PICOMCP_TYPE_DOUBLE};
    return member;
}
static inline picomcp_member picomcp_text(const char *name, const char *value) {
    picomcp_member member = {name, value, NULL, 0, 0, 0, PICOMCP_TYPE_TEXT};
    return member;
}
static inline picomcp_member picomcp_array(const char *name, const picomcp_member *items, size_t count) {
    picomcp_member member = {name, NULL, items, count, 0, 0, PICOMCP_TYPE_ARRAY};
    return member;
}
static inline picomcp_member picomcp_object(const char *name, const picomcp_member *members, size_t count) {
    picomcp_member member = {name, NULL, members, count, 0, 0, PICOMCP_TYPE_OBJECT};
    return member;
}

/* An object, for a tool or as a resource's JSON. One that does not fit the tool's `results` reaches
 * the client as error -32603, with the cause. */
picomcp_status picomcp_reply_structured(picomcp_request *request, const picomcp_member *members, size_t count);

/* ---- Deferred calls and announcements ------------------------------------------------------- */

/* Carries announcements to the links of an application, and keeps their tickets apart. */
typedef struct picomcp_hub picomcp_hub;
picomcp_status picomcp_hub_new(picomcp_arena *arena, picomcp_hub **hub);

/* A program with a hub defines these two. Between them no other thread or interrupt may enter. The
 * first returns what the second needs to restore, such as the interrupt mask. */
uint32_t picomcp_enter_critical(void);
void picomcp_exit_critical(uint32_t state);

typedef struct picomcp_ticket {
    uint32_t opaque[2];
} picomcp_ticket;
bool picomcp_same_ticket(picomcp_ticket a, picomcp_ticket b);

/* A link takes each of these three once. Add them before it is fed. */
/* Room for `count` deferred calls. `cancelled`, which may be NULL, hears of each that is given up. */
picomcp_status picomcp_add_calls(picomcp_link *link, picomcp_arena *arena, picomcp_hub *hub, size_t count,
                                 void (*cancelled)(void *context, picomcp_ticket ticket));
/* Room for subscriptions to `uris` resources, each of up to 64 bytes. */
picomcp_status picomcp_add_subscriptions(picomcp_link *link, picomcp_arena *arena, picomcp_hub *hub, size_t uris);
/* Room for legacy clients' calls while they are asked a question. 1024 bytes suit most. */
picomcp_status picomcp_add_parking(picomcp_link *link, picomcp_arena *arena, size_t bytes);

/* Leaves a tool's call to be answered later. Its arguments are gone by then. */
picomcp_status picomcp_defer(picomcp_request *request, picomcp_ticket *ticket);
/* Runs `handler` now, on the deferred call. Unless it answers, the call stays deferred. */
picomcp_status picomcp_resume(picomcp_link *link, picomcp_ticket ticket,
                              void (*handler)(picomcp_request *request, void *data), void *data);
/* Says that a resource has changed. Each link tells its subscribers when it is next fed or polled. */
picomcp_status picomcp_announce(picomcp_hub *hub, const char *uri);

/* ---- Deprecated by MCP ---------------------------------------------------------------------- */

#ifdef PICOMCP_DEPRECATED
#ifdef __GNUC__
#define PICOMCP_WARN_(feature, advice) \
    __attribute__((deprecated(feature " is deprecated (earliest removal 2027-07-28). " advice)))
#else
#pragma message("picomcp: Logging, Roots and Sampling are deprecated (earliest removal 2027-07-28)")
#define PICOMCP_WARN_(feature, advice)
#endif

/* `level` is a name of RFC 5424's, such as "warning". */
PICOMCP_WARN_("Logging", "Log to stderr, or use OpenTelemetry")
picomcp_status picomcp_log(picomcp_request *request, const char *level, const char *message);
/* These two return PICOMCP_ASKED, and in the next round the client's whole result. */
PICOMCP_WARN_("Roots", "Take paths from tool arguments, resource URIs or configuration")
picomcp_status picomcp_ask_roots(picomcp_request *request, picomcp_value *result);
PICOMCP_WARN_("Sampling", "Call a model provider's API yourself")
picomcp_status picomcp_ask_model(picomcp_request *request, const char *prompt, uint32_t max_tokens,
                                 picomcp_value *result);
#endif

#ifdef __cplusplus
}
#endif
#endif
