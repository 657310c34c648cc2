"""Write the Fortran module's procedures for each kind and rank: ``python csrc/mpi/generate.py``.

An argument that sets the size of a call has an assumed shape, because a compiler refuses a whole
assumed-size array there and cannot reliably reveal one at run time. That takes a procedure for each
rank. Weights, masks, ids, and the results of sums by id and of products have an assumed rank, since
they are only held to the shapes of other arguments.

``class(*)`` would need no procedure for each kind, but gfortran gives it wrong addresses for
sections such as ``cells%t``.

To add a call, write its template, list it in ``GENERICS``, and add its name to the public ones of
``efp.f90``.
"""

import itertools
import textwrap
from pathlib import Path

# Each choice maps a suffix of the procedure's name to the text that fills a field of a template.
Choices = dict[str, str]

REALS = {"r64": "real(c_double)", "r32": "real(c_float)"}
INTEGERS = {"i32": "integer(c_int32_t)", "i64": "integer(c_int64_t)"}
NUMBERS = REALS | INTEGERS
ARRAYS = {str(rank): f"({','.join(':' * rank)})" for rank in range(1, 16)}
RANKS = {"0": ""} | ARRAYS
# Each rank of a call with ids takes 16 procedures, so these stop at the limit of Fortran 2003.
GROUPED = {rank: shape for rank, shape in ARRAYS.items() if int(rank) <= 7}
# Likewise for what a sparse matrix multiplies, which has at most the three axes of space.
FIELDS = {rank: shape for rank, shape in ARRAYS.items() if int(rank) <= 3}
# If both were optional, a call without weights would fit two procedures.
WEIGHTS = {"": "real(c_double), optional", "by_r32": "real(c_float)"}
# Only an array can be contiguous, so a shape brings the attribute with it.
TOTALS = {"0": " :: totals"} | {
    rank: f", contiguous :: totals{shape}" for rank, shape in ARRAYS.items()
}

STATISTIC = """
function {name}(values, comm, weights, mask, status) result(rounded)
    {kind}, intent(in), target :: values{shape}
    {weights}, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = {statistic}
    include 'efp_statistic.inc'
end function
"""
SPREAD = """
function {name}(values, comm, weights, mask, ddof, status) result(rounded)
    {kind}, intent(in), target :: values{shape}
    {weights}, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = {statistic}
    include 'efp_spread.inc'
end function
"""
EXTREME = """
function {name}(values, comm, mask, status) result(rounded)
    {kind}, intent(in), target :: values{shape}
    integer(c_int), parameter :: statistic = {statistic}
    include 'efp_extreme.inc'
end function
"""
DOT = """
function {name}(x, y, comm, mask, status) result(rounded)
    {kind}, intent(in), target :: x{shape}
    {other_kind}, intent(in), target :: y{shape}
    include 'efp_dot.inc'
end function
"""
ADD = """
pure subroutine {name}(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target{totals}
    {kind}, intent(in), target :: values{shape}
    {weights}, intent(in), target :: weights(..)
    include '{body}'
end subroutine
"""
ADD_BY = """
pure subroutine {name}(totals, values, by, weights, mask, status)
    {kind}, intent(in), target :: values{shape}
    {ids}, intent(in), target :: by(..)
    {weights}, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine
"""
SUM_BY = """
subroutine {name}(sums, values, by, comm, weights, mask, status)
    {result}, intent(inout), target :: sums(..)
    {kind}, intent(in), target :: values{shape}
    {ids}, intent(in), target :: by(..)
    {weights}, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine
"""
# A function's result has the intrinsic's kind. As a local array it could overflow the stack.
MATMUL = """
function {name}(a, b, comm, status) result(c)
    {kind}, intent(in), target :: a{a_shape}
    {other_kind}, intent(in), target :: b{b_shape}
    real(kind(real(1, kind(a))*real(1, kind(b)))), allocatable :: c{shape}
    class(*), intent(in), optional :: comm
    integer, intent(out), optional :: status
    allocate (c({extents}))
    include 'efp_matmul.inc'
end function
"""
MATMUL_INTO = """
subroutine {name}(c, a, b, comm, status)
    {result}, intent(inout), target :: c(..)
    {kind}, intent(in), target :: a{a_shape}
    {other_kind}, intent(in), target :: b{b_shape}
    include 'efp_matmul_into.inc'
end subroutine
"""
CSR_MATVEC = """
subroutine {name}(y, starts, columns, entries, x, comm, status)
    {starts}, intent(in), target :: starts(:)
    {columns}, intent(in), target :: columns(:)
    {entries}, intent(in), target :: entries(:)
    {kind}, intent(in), target :: x{shape}
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine
"""
ADD_LISTED = """
subroutine {name}(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    {kind}, intent(in), target :: values{shape}
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine
"""
ADD_LISTED_PRODUCTS = """
subroutine {name}(acc, index, values, weights, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values{shape}, weights{shape}
    integer, intent(out), optional :: status
    call add_listed_products(acc, index, values, weights, status)
end subroutine
"""
ALLREDUCE_REALS = """
subroutine {name}(values, comm, status, capacity)
    {kind}, intent(inout), target :: values{shape}
    include 'efp_allreduce.inc'
end subroutine
"""
SHARE = """
subroutine {name}(shared, global_ids, comm, status)
    type(efp_shared), intent(inout) :: shared
    {kind}, intent(in), target :: global_ids(:)
    class(*), intent(in) :: comm
    integer, intent(out), optional :: status
    type(section) :: found
    call describe(global_ids, found)
    call share_section(shared, found, comm, status)
end subroutine
"""
DESCRIBE_OPERANDS = """
pure subroutine {name}(sections, values, weights, mask)
    type(section), intent(out) :: sections(3)
    {kind}, intent(in), target :: values(..)
    {weights}, intent(in), target :: weights(..)
    logical, intent(in), target, optional :: mask(..)
    sections%rank = ABSENT
    call describe(values, sections(1))
    if (given(weights)) call describe(weights, sections(2))
    if (present(mask)) call describe(mask, sections(3))
end subroutine
"""
DESCRIBE = """
pure subroutine {name}(x, found)
    {kind}, intent(in), target :: x(..)
    integer(c_int), parameter :: type = {type}
    include 'efp_describe.inc'
end subroutine
"""


def procedures(stem: str, template: str, **fields: Choices | str) -> dict[str, str]:
    """Return the text of a procedure for each combination of choices, by its name."""
    choices = [{"": text} if isinstance(text, str) else text for text in fields.values()]
    texts = {}
    for chosen in itertools.product(*(choice.items() for choice in choices)):
        name = "_".join([stem, *(suffix for suffix, _ in chosen if suffix)])
        filling = {field: text for field, (_, text) in zip(fields, chosen, strict=True)}
        texts[name] = template.format(name=name, **filling)
    return texts


def statistic(stem: str, template: str, **fields: Choices) -> dict[str, str]:
    return procedures(stem, template, statistic=f"{stem.upper()}_STATISTIC", shape=RANKS, **fields)


def add(stem: str, totals: str, shapes: Choices, body: str) -> dict[str, str]:
    return procedures(
        stem, ADD, totals=totals, kind=NUMBERS, shape=shapes, weights=WEIGHTS, body=body
    )


def products(stem: str, template: str, **fields: Choices) -> list[dict[str, str]]:
    """Return procedures for two matrices, and for a matrix and a vector in either order."""
    rows, columns = "size(a, 1, c_size_t)", "size(b, 2, c_size_t)"
    return [
        procedures(
            f"{stem}_{a}{b}",
            template,
            a_shape=ARRAYS[a],
            b_shape=ARRAYS[b],
            shape=ARRAYS[str(len(extents))],
            extents=", ".join(extents),
            **fields,
            kind=REALS,
            other_kind=REALS,
        )
        for a, b, extents in [
            ("2", "2", [rows, columns]),
            ("2", "1", [rows]),
            ("1", "2", [columns]),
        ]
    ]


def pass_totals(body: str, arguments: str, intent: str, *declarations: str) -> dict[str, str]:
    """Return procedures that pass totals of each rank on to `body`, with a status."""
    arguments += "" if "status" in arguments else ", status"
    lines = [
        f"type(efp_total), intent({intent}){{totals}}",
        *declarations,
        "integer, intent(out), optional :: status",
        f"call {body}({arguments})",
    ]
    inside = textwrap.indent("\n".join(lines), "    ")
    template = f"\nsubroutine {{name}}({arguments})\n{inside}\nend subroutine\n"
    return procedures(body, template, totals=TOTALS)


COMM = "class(*), intent(in) :: comm"
REQUEST = "type(efp_request), intent(inout) :: request"
CAPACITY = "integer, intent(in), optional :: capacity"
GENERICS = {
    "efp_sum": [statistic("sum", STATISTIC, kind=NUMBERS, weights=WEIGHTS)],
    "efp_mean": [statistic("mean", STATISTIC, kind=NUMBERS, weights=WEIGHTS)],
    "efp_norm": [statistic("norm", STATISTIC, kind=REALS, weights=WEIGHTS)],
    "efp_var": [statistic("var", SPREAD, kind=REALS, weights=WEIGHTS)],
    "efp_std": [statistic("std", SPREAD, kind=REALS, weights=WEIGHTS)],
    "efp_max": [statistic("max", EXTREME, kind=REALS)],
    "efp_min": [statistic("min", EXTREME, kind=REALS)],
    "efp_sum_by": [
        procedures(
            "sum_by", SUM_BY, result=REALS, kind=REALS, shape=GROUPED, ids=INTEGERS, weights=WEIGHTS
        )
    ],
    "efp_dot": [procedures("dot", DOT, kind=REALS, other_kind=REALS, shape=RANKS)],
    "efp_matmul": products("matmul", MATMUL),
    "efp_matmul_into": products("matmul_into", MATMUL_INTO, result=REALS),
    "efp_csr_matvec": [
        procedures(
            "csr",
            CSR_MATVEC,
            starts=INTEGERS,
            columns=INTEGERS,
            entries=REALS,
            kind=REALS,
            shape=FIELDS,
        )
    ],
    "efp_add": [
        add("add", TOTALS["0"], {"0": ""}, "efp_add_scalar.inc"),
        add("add", TOTALS["0"], ARRAYS, "efp_add.inc"),
        add("add_layers", TOTALS["1"], ARRAYS, "efp_add.inc"),
        procedures("add_by", ADD_BY, kind=NUMBERS, shape=GROUPED, ids=INTEGERS, weights=WEIGHTS),
        procedures("add_listed", ADD_LISTED, kind=REALS, shape=RANKS),
        procedures("add_listed_products", ADD_LISTED_PRODUCTS, shape=RANKS),
    ],
    "efp_allreduce": [
        procedures("allreduce", ALLREDUCE_REALS, kind=REALS, shape=RANKS),
        pass_totals("allreduce_totals", "totals, comm, status, capacity", "inout", COMM, CAPACITY),
    ],
    "efp_share": [procedures("share", SHARE, kind=INTEGERS)],
    "efp_iallreduce": [
        pass_totals(
            "iallreduce_totals",
            "totals, comm, request, capacity",
            "in",
            COMM,
            REQUEST,
            CAPACITY,
        )
    ],
    "efp_wait": [pass_totals("wait_for_totals", "request, totals", "inout", REQUEST)],
    "efp_to_bytes": [
        pass_totals(
            "totals_to_bytes",
            "totals, bytes",
            "in",
            "integer(c_int8_t), allocatable, intent(out) :: bytes(:)",
        )
    ],
    "efp_from_bytes": [
        pass_totals(
            "totals_from_bytes",
            "bytes, totals",
            "inout",
            "integer(c_int8_t), intent(in) :: bytes(:)",
        )
    ],
    "efp_to_transport": [
        pass_totals(
            "totals_to_transport",
            "totals, buffer, ranks",
            "in",
            "real(c_double), intent(inout) :: buffer(:)",
            "integer, intent(in), optional :: ranks",
        )
    ],
    "efp_from_transport": [
        pass_totals(
            "totals_from_transport",
            "buffer, totals",
            "inout",
            "real(c_double), intent(in) :: buffer(:)",
        )
    ],
    "describe_operands": [
        procedures("describe_operands", DESCRIBE_OPERANDS, kind=NUMBERS, weights=WEIGHTS)
    ],
    "describe": [
        procedures("describe_r64", DESCRIBE, kind=NUMBERS["r64"], type="FLOAT64"),
        procedures("describe_r32", DESCRIBE, kind=NUMBERS["r32"], type="FLOAT32"),
        procedures("describe_i32", DESCRIBE, kind=NUMBERS["i32"], type="INT32"),
        procedures("describe_i64", DESCRIBE, kind=NUMBERS["i64"], type="INT64"),
        procedures("describe_mask", DESCRIBE, kind="logical", type="BOOL"),
    ],
}


def files() -> dict[str, str]:
    """Return the text of each generated file, by its name."""
    generics = specifics = "! Written by generate.py. Change that file, and run it again.\n"
    for generic, groups in GENERICS.items():
        generics += f"\ninterface {generic}\n"
        for group in groups:
            for names in textwrap.wrap(" ".join(group), 72):
                generics += f"    module procedure {names.replace(' ', ', ')}\n"
            specifics += "".join(group.values())
        generics += "end interface\n"
    return {"efp_generics.inc": generics, "efp_specifics.inc": specifics}


if __name__ == "__main__":
    for name, text in files().items():
        Path(__file__).with_name(name).write_text(text)
