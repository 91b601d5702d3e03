/* A lamp on the checked link: floats, a structured result, a deferred call, confirmation, an upload,
 * a stream, resources, a prompt, and announcements from an interrupt. */
#include "board.h"
#include <picomcp.h>
#include <string.h>

enum { STEP_MS = 10, STEPS_PER_SECOND = 1000 / STEP_MS };

static picomcp_hub *hub;
static volatile uint32_t steps;
static float level;
static uint32_t staged_sum, pattern_sum;
static struct {
    bool is_running;
    picomcp_ticket ticket;
    uint32_t start, length;
} fade;

/* The timer's interrupt. */
static void step(void) {
    steps = steps + 1;
    if (steps % STEPS_PER_SECOND == 0) {
        picomcp_announce(hub, "lamp://uptime");
    }
}

static void report(picomcp_request *request) {
    picomcp_member state[] = {picomcp_bool("on", level > 0), picomcp_float("level", level)};
    picomcp_reply_structured(request, PICOMCP_LIST(state));
}

static void set(picomcp_request *call) {
    level = picomcp_get_float(picomcp_argument(call, "level"), 1);
    picomcp_announce(hub, "lamp://state");
    report(call);
}

static void begin_fade(picomcp_request *call) {
    if (fade.is_running) {
        picomcp_fail(call, "a fade is running: wait for its end");
        return;
    }
    fade.start = steps;
    fade.length = (uint32_t)picomcp_get_int32(picomcp_argument(call, "ms"), 0) / STEP_MS;
    fade.is_running = picomcp_defer(call, &fade.ticket) == PICOMCP_OK;
}

static void continue_fade(picomcp_request *call, void *data) {
    uint32_t done = steps - fade.start;
    (void)data;
    picomcp_progress(call, done < fade.length ? done : fade.length, fade.length, NULL);
    if (done >= fade.length) {
        level = 0;
        fade.is_running = false;
        picomcp_announce(hub, "lamp://state");
        picomcp_reply_text(call, "dark");
    }
}

static void cancel_fade(void *context, picomcp_ticket ticket) {
    (void)context;
    if (picomcp_same_ticket(ticket, fade.ticket)) {
        fade.is_running = false;
    }
}

static void stage_pattern(void *context, picomcp_string tool, size_t offset, const void *bytes, size_t length) {
    (void)context;
    (void)tool;
    if (offset == 0) {
        staged_sum = 0;
    }
    for (size_t i = 0; i < length; i++) {
        staged_sum += ((const uint8_t *)bytes)[i];
    }
}

static void load_pattern(picomcp_request *call) {
    pattern_sum = staged_sum;
    picomcp_reply_int(call, pattern_sum);
}

static void erase_pattern(picomcp_request *call) {
    picomcp_status answer = picomcp_confirm(call, "Erase the pattern?");
    if (answer == PICOMCP_OK) {
        pattern_sum = 0;
        picomcp_reply_text(call, "erased");
    } else if (answer == PICOMCP_DECLINED) {
        picomcp_fail(call, "the user kept the pattern");
    }
}

static void read_uptime(picomcp_request *read) {
    picomcp_member uptime[] = {picomcp_int("seconds", steps / STEPS_PER_SECOND)};
    picomcp_reply_structured(read, PICOMCP_LIST(uptime));
}

/* It is longer than any buffer. */
static void read_manual(picomcp_request *read) {
    static const char line[] = "Set a level from 0 to 1.\n";
    picomcp_stream_text(read);
    for (int i = 0; i < 100; i++) {
        picomcp_stream_write(read, line, strlen(line));
    }
    picomcp_stream_finish(read);
}

static void evening(picomcp_request *prompt) {
    picomcp_reply_prompt(prompt, "Set the lamp to a level for reading.");
}

static const picomcp_property setting[] = {PICOMCP_OPTIONAL("level", "1 unless given.", PICOMCP_FLOAT(0, 1))};
static const picomcp_property state[] = {
    PICOMCP_REQUIRED("on", NULL, PICOMCP_BOOLEAN),
    PICOMCP_REQUIRED("level", NULL, PICOMCP_FLOAT(0, 1)),
};
static const picomcp_property duration[] = {PICOMCP_REQUIRED("ms", NULL, PICOMCP_INT32(0, 600000))};
static const picomcp_property pattern[] = {PICOMCP_REQUIRED("data", NULL, PICOMCP_UPLOADED_BYTES(1000000))};
static const picomcp_tool tools[] = {
    PICOMCP_DETAILED_TOOL("set", "Sets the brightness.", PICOMCP_LIST(setting), set, "Set the lamp",
                          PICOMCP_HINT_IDEMPOTENT | PICOMCP_HINT_NOT_DESTRUCTIVE, PICOMCP_LIST(state)),
    PICOMCP_TOOL("fade", "Goes dark after a while.", PICOMCP_LIST(duration), begin_fade),
    PICOMCP_TOOL("load_pattern", "Takes a pattern, and returns its sum.", PICOMCP_LIST(pattern), load_pattern),
    PICOMCP_TOOL("erase_pattern", "Erases the pattern.", PICOMCP_NONE, erase_pattern),
};
static const picomcp_resource resources[] = {
    {"lamp://state", "state", NULL, "application/json", report},
    {"lamp://uptime", "uptime", NULL, "application/json", read_uptime},
    {"lamp://manual", "manual", NULL, "text/plain", read_manual},
};
static const picomcp_prompt prompts[] = {{"evening", "Lights the room for reading.", PICOMCP_NONE, evening}};

static const picomcp_uploader uploader = {stage_pattern, NULL};
static const picomcp_config config = {
    .transport = &picomcp_checked_with_uploads,
    .write = board_write,
    .frame_size = 1024,
    .output_size = 64,
    .scratch_size = 64,
    .uploader = &uploader,
};
PICOMCP_ARENA(arena, PICOMCP_SERVER_SIZE(4, 6) + PICOMCP_RESOURCES_SIZE(3) + PICOMCP_PROMPTS_SIZE(1, 0) +
                         PICOMCP_HUB_SIZE + PICOMCP_LINK_SIZE(1024, 64, 64) + PICOMCP_CHECKED_SIZE +
                         PICOMCP_UPLOADS_SIZE + PICOMCP_CALLS_SIZE(1) + PICOMCP_SUBSCRIPTIONS_SIZE(4) +
                         PICOMCP_PARKING_SIZE(1024));

int main(void) {
    picomcp_server *server;
    picomcp_link *link;
    if (picomcp_server_new(&arena, "lamp", "0.1.0", PICOMCP_LIST(tools), &server) != PICOMCP_OK ||
        picomcp_offer_resources(server, &arena, PICOMCP_LIST(resources)) != PICOMCP_OK ||
        picomcp_offer_prompts(server, &arena, PICOMCP_LIST(prompts)) != PICOMCP_OK ||
        picomcp_hub_new(&arena, &hub) != PICOMCP_OK ||
        picomcp_open(&arena, server, &config, &link) != PICOMCP_OK ||
        picomcp_add_calls(link, &arena, hub, 1, cancel_fade) != PICOMCP_OK ||
        picomcp_add_subscriptions(link, &arena, hub, 4) != PICOMCP_OK ||
        picomcp_add_parking(link, &arena, 1024) != PICOMCP_OK) {
        return 1;
    }
    board_every(STEP_MS, step);
    for (int input; (input = board_read()) != BOARD_END;) {
        uint8_t byte = (uint8_t)input;
        if (input == BOARD_LOST) {
            picomcp_lose_input(link);
        } else if (input != BOARD_NOTHING) {
            picomcp_feed(link, &byte, 1);
        }
        if (fade.is_running) {
            picomcp_resume(link, fade.ticket, continue_fade, NULL);
        }
        picomcp_poll(link);
    }
    picomcp_end_input(link);
    return 0;
}
