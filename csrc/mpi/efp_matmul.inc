! The body of efp_matmul, after c is allocated. It is on the heap, whatever the compiler's flags.
call efp_matmul_into(c, a, b, comm, status)
if (present(status)) then
    if (status /= EFP_OK) c = real(not_a_number(), kind(c))
end if
