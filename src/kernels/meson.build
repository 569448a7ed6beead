every_variant = []
stable_variants = []
foreach key_bytes : [1, 2, 4, 8]
  every_variant += [[key_bytes, 0], [key_bytes, 4], [key_bytes, 8]]
  stable_variants += [[key_bytes, 4], [key_bytes, 8]]
endforeach

# Each GPU program (NAME.cl), with the [KEY_BYTES, VALUE_BYTES] pairs that nvcc compiles it for.
gpu_programs = {
  'digits': every_variant,
  'gather': stable_variants,
  'interleave': [[4, 8]],
  'merge': every_variant,
  'network_sort': every_variant,
  'partition': every_variant,
  'range_sort': every_variant,
  'sample': stable_variants,
  'segments': [[0, 0]],
}
