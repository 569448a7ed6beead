mutualinfo_test = {
  'env': example_env + {'UNISORT_EXAMPLE': mutualinfo_command.full_path()},
  'depends': [mutualinfo_command, unisort_command],
  'timeout': 1800,
}
mutualinfo_args = [example_args, files('test_mutualinfo.py')]
test('mutualinfo', runner, args: mutualinfo_args, kwargs: mutualinfo_test)
test('mutualinfo under oclgrind', example_under_oclgrind,
  args: [runner.full_path(), mutualinfo_args, '-k', 'small'],
  suite: 'slow',
  kwargs: mutualinfo_test,
)
