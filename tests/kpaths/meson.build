example_args = [runner_args, '-p', 'example_runner']
example_env = {
  'PYTHONPATH': meson.current_source_dir(),
  'UNISORT_COMMAND': unisort_command.full_path(),
}
example_under_oclgrind = find_program('../under_oclgrind.sh')

kpaths_test = {
  'env': example_env + {'UNISORT_EXAMPLE': kpaths_command.full_path()},
  'depends': [kpaths_command, unisort_command],
  'timeout': 1800,
}
test('kpaths', runner,
  args: [example_args, files('test_files.py', 'test_paths.py')],
  kwargs: kpaths_test,
)
test('kpaths under oclgrind', example_under_oclgrind,
  args: [runner.full_path(), example_args, files('test_paths.py'), '-k', 'small'],
  suite: 'slow',
  kwargs: kpaths_test,
)
