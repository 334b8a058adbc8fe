/* Moves device code behind all else, so that code and data stay within 2 GB of each other. The gap gives it a read-only segment. */
SECTIONS {
  .nv_fatbin ALIGN(CONSTANT(MAXPAGESIZE)) + CONSTANT(MAXPAGESIZE) : { *(.nv_fatbin) }
  __nv_relfatbin : { *(__nv_relfatbin) }
} INSERT AFTER .bss;
