// The header and its macros as C++11.
#include <picomcp.h>

namespace {
void echo(picomcp_request *call) {
    const picomcp_member result[] = {picomcp_float("level", 0.5F)};
    picomcp_reply_structured(call, PICOMCP_LIST(result));
}

const char *const modes[] = {"slow", "fast"};
const picomcp_schema mode = PICOMCP_CHOICE(modes);
const picomcp_property inner[] = {PICOMCP_REQUIRED("level", nullptr, PICOMCP_FLOAT(0, 0.5))};
const picomcp_property arguments[] = {
    PICOMCP_REQUIRED("count", nullptr, PICOMCP_INT32(0, 9)),
    PICOMCP_OPTIONAL("modes", nullptr, PICOMCP_ARRAY(&mode, 0, 2)),
    PICOMCP_OPTIONAL("inner", nullptr, PICOMCP_OBJECT(inner)),
};
const picomcp_tool tools[] = {
    PICOMCP_TOOL("plain", nullptr, PICOMCP_NONE, echo),
    PICOMCP_DETAILED_TOOL("echo", nullptr, PICOMCP_LIST(arguments), echo, "Echo",
                          PICOMCP_HINT_READ_ONLY | PICOMCP_HINT_IDEMPOTENT, PICOMCP_LIST(inner)),
};
PICOMCP_ARENA(arena, PICOMCP_SERVER_SIZE(2, 9));
} // namespace

int main() {
    picomcp_server *server = nullptr;
    return picomcp_server_new(&arena, "cpp", "1", PICOMCP_LIST(tools), &server);
}
