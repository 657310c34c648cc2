! The body of efp_dot, after the declarations of x and y.
class(*), intent(in), optional :: comm
logical, intent(in), target, optional :: mask(..)
integer, intent(out), optional :: status
type(section) :: sections(3)
sections(3)%rank = ABSENT
call describe(x, sections(1))
call describe(y, sections(2))
if (present(mask)) call describe(mask, sections(3))
rounded = compute(DOT_STATISTIC, sections, comm, status)
