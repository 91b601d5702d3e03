/* What cortex_m.c and each of its boards share. */
#ifndef CORTEX_M_H
#define CORTEX_M_H

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

extern const uint32_t board_cycles_per_millisecond;
/* Starts the UART, and enables its receive interrupt there but not in the processor. */
void board_start(void);
/* A byte, BOARD_NOTHING or BOARD_LOST, at once. */
int board_receive(void);

#endif
