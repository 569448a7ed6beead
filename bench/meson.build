# Nothing to build.
