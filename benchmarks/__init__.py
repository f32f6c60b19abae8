"""Time treekit beside its peers. Run `python -m benchmarks`."""
