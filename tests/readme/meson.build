readme = files('../../README.md')
example = custom_target('readme_example',
  input: readme,
  output: 'example.c',
  command: ['sed', '-n', '/^```c$/,/^```$/{/^```/!p}', '@INPUT@'],
  capture: true,
)
test('readme', find_program('check.sh'),
  args: [executable('readme_example', example, dependencies: unisort_dep), readme],
  timeout: 600,
)
