! The body of efp_dot, after the declarations of x and y.
class(*), intent(in), optional :: comm
logical, intent(in), target, optional :: mask(..)
integer, intent(out), optional :: status
real(c_double) :: rounded
type(section) :: sections(3)
call describe_operands(sections, x, mask=mask)
call describe(y, sections(2)) ! not as weights, since gfortran 12 takes some empty ones for absent
rounded = compute(DOT_STATISTIC, sections, comm, status)
