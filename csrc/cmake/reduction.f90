! Compiles if the module can have its OpenMP reduction. flang 22 has none for a type with arrays.
module reduction
    implicit none
    type :: total
        integer :: digits(2) = 0
    end type
    interface operator(+)
        module procedure plus
    end interface
    !$omp declare reduction(+: total: omp_out = omp_out + omp_in) initializer(omp_priv = total())
contains
    elemental type(total) function plus(a, b)
        type(total), intent(in) :: a, b
        plus%digits = a%digits + b%digits
    end function
end module

program main
end program
