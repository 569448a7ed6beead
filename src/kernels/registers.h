/* Registers for each work-item on NVIDIA's chips, which have 65,536 in a compute unit. Group sizes
 * are chosen at run time, so the compiler cannot work these out. A plain KERNEL gets 64. */
#ifndef UNISORT_KERNELS_REGISTERS_H
#define UNISORT_KERNELS_REGISTERS_H

#define TILE_REGISTERS 80  /* three groups of TILE_THREADS fit */
#define COUNT_REGISTERS 40 /* four groups of LARGE_TILE_THREADS fit */

#endif
