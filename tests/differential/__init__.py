"""One random call, one answer from the oracle, and every route that must give those bits.

- cases: a drawer for each family of functions; collectives: one for allreduce and its kin
- draw: what drawers share, which is operands, options and result dtypes
- routes: a function for each route, and the calls that a route refuses
- arguments: operands and ``out`` as a caller might hold them
- containers: operands as lists and tables of mixed dtype
- expected: the oracle's answer, and its comparison with a result
- tuning: kernels, threads and sizes; the only module that uses efp's private names
"""
