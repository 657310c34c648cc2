! The body of efp_matmul_into, after the declarations of c, a and b.
class(*), intent(in), optional :: comm
integer, intent(out), optional :: status
type(section) :: sections(3)
call describe(a, sections(1))
call describe(b, sections(2))
call describe(c, sections(3))
call multiply(sections, comm, status)
