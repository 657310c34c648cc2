! The body of efp_csr_matvec, after the declarations of its arrays.
class(*), intent(in), optional :: comm
integer, intent(out), optional :: status
type(section) :: sections(5)
call describe(starts, sections(1))
call describe(columns, sections(2))
call describe(entries, sections(3))
call describe(x, sections(4))
call describe(y, sections(5))
call multiply_sparse(sections, comm, status)
