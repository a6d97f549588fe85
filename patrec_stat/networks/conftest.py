"""pytest imports every module to look for doctests, which must not fail where torch is not installed."""

collect_ignore = ["torch"]
