/* PoCL and LLVM take over the process's signal handlers when they start or compile. The library
 * puts the application's back. The only one that PoCL relies on is for SIGFPE, to survive a kernel
 * that divides by zero, which none of ours does. */
#ifndef UNISORT_BACKEND_OPENCL_SIGNALS_H
#define UNISORT_BACKEND_OPENCL_SIGNALS_H

/* Call these in pairs, on one thread. Other threads wait in between, or they would save the
 * runtime's handlers as if those were the application's. */
void us_signals_save(void);
void us_signals_restore(void);

#endif
