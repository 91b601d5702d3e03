/* The UART of QEMU's micro:bit, a Cortex-M0. Unlike the real nRF51, it also has a SysTick. */
#include "board.h"
#include "cortex_m.h"

#define UART(offset) REGISTER(0x40002000 + (offset))
enum { STARTRX = 0, STARTTX = 8, RXDRDY = 0x108, TXDRDY = 0x11C, ERROR = 0x124, INTENSET = 0x304 };
enum { ENABLE = 0x500, RXD = 0x518, TXD = 0x51C };

const uint32_t board_cycles_per_millisecond = 16000;

void board_start(void) {
    UART(ENABLE) = 4;
    UART(INTENSET) = 0x204; /* ERROR and RXDRDY. */
    UART(STARTTX) = 1;
    UART(STARTRX) = 1;
}

int board_receive(void) {
    if (UART(ERROR)) {
        UART(ERROR) = 0;
        return BOARD_LOST;
    }
    if (!UART(RXDRDY)) {
        return BOARD_NOTHING;
    }
    UART(RXDRDY) = 0;
    return (uint8_t)UART(RXD);
}

bool board_write(void *context, const void *bytes, size_t length) {
    (void)context;
    for (size_t i = 0; i < length; i++) {
        UART(TXD) = ((const uint8_t *)bytes)[i];
        while (!UART(TXDRDY)) {
        }
        UART(TXDRDY) = 0;
    }
    return true;
}
