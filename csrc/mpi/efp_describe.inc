! The body of describe, after the declarations of x and type.
! Standard Fortran tells no strides, but it does tell where neighbouring elements are.
! gfortran starts some arrays at 0 here, so each branch asks for the bounds.
type(section), intent(inout) :: found
integer(c_ptrdiff_t) :: i(MAX_RANK), step(0:MAX_RANK), reach(0:MAX_RANK)
integer(c_intptr_t) :: at
integer :: axis
found%rank = int(rank(x), c_int)
found%type = type
found%addresses(0) = 0
found%extents(:rank(x)) = shape(x, c_ptrdiff_t)
if (any(found%extents(:rank(x)) <= 0)) return
reach(0) = 0
reach(1:rank(x)) = min(found%extents(:rank(x)) - 1, 1_c_ptrdiff_t)
step = 0
at = 0
do axis = 0, rank(x)
    step(axis) = reach(axis)
    select rank (x)
    rank (0); at = address(x)
    rank (1); i(:1) = lbound(x, kind=c_size_t) + step(1:1)
        at = address(x(i(1)))
    rank (2); i(:2) = lbound(x, kind=c_size_t) + step(1:2)
        at = address(x(i(1), i(2)))
    rank (3); i(:3) = lbound(x, kind=c_size_t) + step(1:3)
        at = address(x(i(1), i(2), i(3)))
    rank (4); i(:4) = lbound(x, kind=c_size_t) + step(1:4)
        at = address(x(i(1), i(2), i(3), i(4)))
    rank (5); i(:5) = lbound(x, kind=c_size_t) + step(1:5)
        at = address(x(i(1), i(2), i(3), i(4), i(5)))
    rank (6); i(:6) = lbound(x, kind=c_size_t) + step(1:6)
        at = address(x(i(1), i(2), i(3), i(4), i(5), i(6)))
    rank (7); i(:7) = lbound(x, kind=c_size_t) + step(1:7)
        at = address(x(i(1), i(2), i(3), i(4), i(5), i(6), i(7)))
    rank (8); i(:8) = lbound(x, kind=c_size_t) + step(1:8)
        at = address(x(i(1), i(2), i(3), i(4), i(5), i(6), i(7), i(8)))
    rank (9); i(:9) = lbound(x, kind=c_size_t) + step(1:9)
        at = address(x(i(1), i(2), i(3), i(4), i(5), i(6), i(7), i(8), i(9)))
    rank (10); i(:10) = lbound(x, kind=c_size_t) + step(1:10)
        at = address(x(i(1), i(2), i(3), i(4), i(5), i(6), i(7), i(8), i(9), i(10)))
    rank (11); i(:11) = lbound(x, kind=c_size_t) + step(1:11)
        at = address(x(i(1), i(2), i(3), i(4), i(5), i(6), i(7), i(8), i(9), i(10), &
                       i(11)))
    rank (12); i(:12) = lbound(x, kind=c_size_t) + step(1:12)
        at = address(x(i(1), i(2), i(3), i(4), i(5), i(6), i(7), i(8), i(9), i(10), &
                       i(11), i(12)))
    rank (13); i(:13) = lbound(x, kind=c_size_t) + step(1:13)
        at = address(x(i(1), i(2), i(3), i(4), i(5), i(6), i(7), i(8), i(9), i(10), &
                       i(11), i(12), i(13)))
    rank (14); i(:14) = lbound(x, kind=c_size_t) + step(1:14)
        at = address(x(i(1), i(2), i(3), i(4), i(5), i(6), i(7), i(8), i(9), i(10), &
                       i(11), i(12), i(13), i(14)))
    rank (15); i(:15) = lbound(x, kind=c_size_t) + step(1:15)
        at = address(x(i(1), i(2), i(3), i(4), i(5), i(6), i(7), i(8), i(9), i(10), &
                       i(11), i(12), i(13), i(14), i(15)))
    rank (*) ! weights or a mask with no last extent, which then fit no values
        found%extents(found%rank) = 0
        return
    end select
    found%addresses(axis) = at
    step(axis) = 0
end do
