# Importing one of these registers it for good, as --doctest-modules would.
collect_ignore_glob = ["toy_*.py"]
