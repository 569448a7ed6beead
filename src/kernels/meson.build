# Each GPU program (NAME.cl), with the [KEY_BYTES, VALUE_BYTES] pairs that nvcc compiles it for.
gpu_programs = {}
