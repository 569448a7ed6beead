/* Top-k on a CPU. */
