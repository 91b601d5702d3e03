/* Two tools on a serial port. */
#include "board.h"
#include <picomcp.h>

static void echo(picomcp_request *call) {
    picomcp_reply_string(call, picomcp_get_string(picomcp_argument(call, "text")));
}

static void add(picomcp_request *call) {
    int64_t a = picomcp_get_int32(picomcp_argument(call, "a"), 0);
    picomcp_reply_int(call, a + picomcp_get_int32(picomcp_argument(call, "b"), 0));
}

static const picomcp_property text[] = {PICOMCP_REQUIRED("text", NULL, PICOMCP_STRING)};
static const picomcp_property terms[] = {
    PICOMCP_REQUIRED("a", NULL, PICOMCP_INT32(INT32_MIN, INT32_MAX)),
    PICOMCP_REQUIRED("b", NULL, PICOMCP_INT32(INT32_MIN, INT32_MAX)),
};
static const picomcp_tool tools[] = {
    PICOMCP_TOOL("echo", "Returns the text unchanged.", PICOMCP_LIST(text), echo),
    PICOMCP_TOOL("add", "Adds two integers.", PICOMCP_LIST(terms), add),
};
static const picomcp_config config = {
    .transport = &picomcp_lines, .write = board_write, .frame_size = 1024, .output_size = 64};
PICOMCP_ARENA(arena, PICOMCP_SERVER_SIZE(2, 3) + PICOMCP_LINK_SIZE(1024, 64, 0));

int main(void) {
    picomcp_server *server;
    picomcp_link *link;
    if (picomcp_server_new(&arena, "minimal", "0.1.0", PICOMCP_LIST(tools), &server) != PICOMCP_OK ||
        picomcp_open(&arena, server, &config, &link) != PICOMCP_OK) {
        return 1;
    }
    for (int input; (input = board_read()) != BOARD_END;) {
        uint8_t byte = (uint8_t)input;
        if (input == BOARD_LOST) {
            picomcp_lose_input(link);
        } else if (input != BOARD_NOTHING) {
            picomcp_feed(link, &byte, 1);
        }
    }
    return 0;
}
