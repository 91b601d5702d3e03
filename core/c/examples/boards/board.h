/* What the examples need of a board. Each board also defines picomcp's critical section. */
#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BOARD_NOTHING = -1, BOARD_LOST = -2, BOARD_END = -3 };

/* Waits for a byte or an interrupt, and returns the byte or one of the above. */
int board_read(void);
bool board_write(void *context, const void *bytes, size_t length);
/* Calls `handler` from a timer's interrupt. */
void board_every(uint32_t milliseconds, void (*handler)(void));

#endif
