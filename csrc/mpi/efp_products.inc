! Matrix products, dense and sparse.

subroutine multiply(sections, comm, status)
    type(section), intent(in) :: sections(3)
    class(*), intent(in), optional :: comm
    integer, intent(out), optional :: status
    if (present(comm)) then
        call report(c_matmul(sections, handle_of(comm)), status)
    else
        call report(c_matmul(sections), status)
    end if
end subroutine

subroutine multiply_sparse(sections, comm, status)
    type(section), intent(in) :: sections(5)
    class(*), intent(in), optional :: comm
    integer, intent(out), optional :: status
    if (present(comm)) then
        call report(c_csr_matvec(sections, ranks_of(comm)), status)
    else
        call report(c_csr_matvec(sections), status)
    end if
end subroutine
