if have_direct
  test('direct', executable('test_direct', 'direct.c', dependencies: support_dep), timeout: limit)
endif
