# A variant is [KEY_BYTES, VALUE_BYTES, POSITION_BYTES]; items.h says what each serves.
every_variant = []
index_variants = []
key_variants = []
foreach key_bytes : [1, 2, 4, 8]
  index_variants += [[key_bytes, 4, 4], [key_bytes, 8, 8]]
  every_variant += [[key_bytes, 0, 4], [key_bytes, 8, 4]]
  key_variants += [[key_bytes, 4, 4]]
endforeach
every_variant += index_variants

# Each GPU program (NAME.cl), with the variants that nvcc compiles it for.
gpu_programs = {
  'digits': every_variant,
  'gather_values': index_variants,
  'interleave_tiles': [[8, 8, 8]],
  'merge_pieces': every_variant,
  'partition_tiles': every_variant,
  'rank_samples': key_variants,
  'sample_ranges': index_variants,
  'segments': [[0, 0, 0]],
  'sort_buckets': every_variant,
  'sort_large_buckets': every_variant,
  'sort_rows': every_variant,
  'sort_segments': every_variant,
  'sort_short_ranges': every_variant,
  'sort_tight_rows': [], # only for GPUs without lane operations
}
