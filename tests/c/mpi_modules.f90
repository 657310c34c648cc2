! As much of `use mpi` and `use mpi_f08` as the tests and examples need, over mpif.h, for a compiler
! that cannot read the modules of the installed MPI.
module mpi
    implicit none
    include 'mpif.h'
end module

module mpi_f08
    use, intrinsic :: iso_c_binding, only: c_double, c_int
    use mpi, only: MPI_DOUBLE_PRECISION, MPI_STATUS_IGNORE, MPI_THREAD_FUNNELED, &
                   world => MPI_COMM_WORLD
    implicit none
    private :: c_double, c_int, world

    type, bind(c) :: MPI_Comm
        integer(c_int) :: MPI_VAL
    end type
    type(MPI_Comm), parameter :: MPI_COMM_WORLD = MPI_Comm(world)

contains

    subroutine MPI_Init()
        integer :: error
        call PMPI_Init(error)
    end subroutine

    subroutine MPI_Init_thread(required, provided)
        integer :: required, provided, error
        call PMPI_Init_thread(required, provided, error)
    end subroutine

    subroutine MPI_Finalize()
        integer :: error
        call PMPI_Finalize(error)
    end subroutine

    subroutine MPI_Comm_rank(comm, rank)
        type(MPI_Comm) :: comm
        integer :: rank, error
        call PMPI_Comm_rank(comm%MPI_VAL, rank, error)
    end subroutine

    subroutine MPI_Comm_size(comm, ranks)
        type(MPI_Comm) :: comm
        integer :: ranks, error
        call PMPI_Comm_size(comm%MPI_VAL, ranks, error)
    end subroutine

    subroutine MPI_Sendrecv(sent, count, type, to, tag, received, room, received_type, from, &
                            received_tag, comm, status)
        real(c_double) :: sent(*), received(*)
        integer :: count, type, to, tag, room, received_type, from, received_tag, status(*), error
        type(MPI_Comm) :: comm
        call PMPI_Sendrecv(sent, count, type, to, tag, received, room, received_type, from, &
                           received_tag, comm%MPI_VAL, status, error)
    end subroutine
end module
