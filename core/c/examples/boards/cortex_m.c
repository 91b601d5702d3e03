/* Startup, sleep, the timer and the critical section of a Cortex-M. */
#include "cortex_m.h"
#include "board.h"
#include <picomcp.h>

#define SYST_CSR REGISTER(0xE000E010)
#define SYST_RVR REGISTER(0xE000E014)
#define NVIC_ISER REGISTER(0xE000E100)
#define NVIC_ICER REGISTER(0xE000E180)
#define NVIC_ICPR REGISTER(0xE000E280)
#define CPACR REGISTER(0xE000ED88)

extern uint32_t data_start[], data_end[], data_load[], bss_end[];
int main(void);

static void (*timer_handler)(void);

static void halt(void) {
    for (;;) {
    }
}

static void reset(void) {
#ifdef __ARM_FP
    CPACR |= 0xFU << 20U;
    __asm__ volatile("dsb\n isb" ::: "memory");
#endif
    const uint32_t *initial = data_load;
    for (volatile uint32_t *word = data_start; word < bss_end; word++) {
        *word = word < data_end ? *initial++ : 0;
    }
    board_start();
    main();
    halt();
}

static void systick(void) { timer_handler(); }

/* From the reset vector on. The linker script puts the stack pointer before it. */
__attribute__((section(".vectors"), used)) static void (*const vectors[15])(void) = {reset, halt, halt, [14] = systick};

uint32_t picomcp_enter_critical(void) {
    uint32_t mask;
    __asm__ volatile("mrs %0, primask\n cpsid i" : "=r"(mask) : : "memory");
    return mask;
}

void picomcp_exit_critical(uint32_t state) { __asm__ volatile("msr primask, %0" : : "r"(state) : "memory"); }

/* The UART's interrupt is enabled only while interrupts are masked. It ends the sleep, and never runs.
 * A real line needs a driver that buffers what arrives during a reply: QEMU holds that back itself. */
int board_read(void) {
    uint32_t mask = picomcp_enter_critical();
    NVIC_ICPR = UINT32_MAX;
    int input = board_receive();
    if (input == BOARD_NOTHING) {
        NVIC_ISER = UINT32_MAX;
        __asm__ volatile("wfi");
        NVIC_ICER = UINT32_MAX;
    }
    picomcp_exit_critical(mask);
    return input;
}

void board_every(uint32_t milliseconds, void (*handler)(void)) {
    timer_handler = handler;
    SYST_RVR = milliseconds * board_cycles_per_millisecond - 1;
    SYST_CSR = 7; /* Enabled, with its interrupt, on the processor's clock. */
}
