/* Registers for each work-item on NVIDIA's chips, which have 65,536 in a compute unit. Group sizes
 * are chosen at run time, so the compiler cannot work these out. */
#ifndef UNISORT_KERNELS_REGISTERS_H
#define UNISORT_KERNELS_REGISTERS_H

#define USUAL_REGISTERS 64 /* a group of 1,024 fits */
#define TILE_REGISTERS 80  /* three groups of TILE_THREADS fit */

#endif
