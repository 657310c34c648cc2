subroutine run_model()
    use efp
    implicit none
    if (efp_sum([1d30, 1d0, -1d30]) == 1) print '(a)', 'passed'
end subroutine
