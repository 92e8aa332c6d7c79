from tests.github.hosting import box, host, original, stage  # noqa: F401  (These are fixtures.)
