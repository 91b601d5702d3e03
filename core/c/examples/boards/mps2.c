/* The UART of QEMU's mps2-an386, a Cortex-M4 with an FPU. */
#include "board.h"
#include "cortex_m.h"

#define UART(offset) REGISTER(0x40004000 + (offset))
enum { DATA = 0, STATE = 4, CTRL = 8, INTCLEAR = 12, BAUDDIV = 16 };
enum { TX_FULL = 1, RX_FULL = 2, RX_OVERRUN = 8 };

const uint32_t board_cycles_per_millisecond = 25000;

void board_start(void) {
    UART(BAUDDIV) = 25000000 / 115200;
    UART(CTRL) = 0xB; /* Transmit, receive, and the receive interrupt. */
}

int board_receive(void) {
    UART(INTCLEAR) = RX_FULL;
    if (UART(STATE) & RX_OVERRUN) {
        UART(STATE) = RX_OVERRUN;
        return BOARD_LOST;
    }
    return UART(STATE) & RX_FULL ? (uint8_t)UART(DATA) : BOARD_NOTHING;
}

bool board_write(void *context, const void *bytes, size_t length) {
    (void)context;
    for (size_t i = 0; i < length; i++) {
        while (UART(STATE) & TX_FULL) {
        }
        UART(DATA) = ((const uint8_t *)bytes)[i];
    }
    return true;
}
