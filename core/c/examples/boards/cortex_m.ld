/* Both boards have flash at 0 and RAM at 0x20000000. The build defines ram_size. */
MEMORY
{
  FLASH : ORIGIN = 0, LENGTH = 256K
  RAM : ORIGIN = 0x20000000, LENGTH = ram_size
}

_stack_start = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS
{
  .text : { LONG(_stack_start) KEEP(*(.vectors)) *(SORT_BY_ALIGNMENT(.text*)) } > FLASH
  .rodata : { *(SORT_BY_ALIGNMENT(.rodata*)) . = ALIGN(4); } > FLASH
  .data : ALIGN(4) { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
  data_load = LOADADDR(.data);
  .bss (NOLOAD) : { *(.bss*) *(COMMON) . = ALIGN(4); bss_end = .; _stack_end = .; } > RAM
  /DISCARD/ : { *(.ARM.exidx*) }
}
