ir_sources = files(
  'arithmetic.c',
  'builtins.c',
  'context.c',
  'division.c',
  'ir.c',
  'map.c',
  'narrow_conversions.c',
  'narrow_floats.c',
)

ir = declare_dependency(
  link_with: static_library('ir', ir_sources, dependencies: [support, llvm]),
  dependencies: [support, llvm],
)
