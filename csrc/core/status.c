#include "../efp.h"

const char *efp_describe(efp_status status) {
    switch (status) {
    case EFP_OK:
        return "success";
    case EFP_NO_MEMORY:
        return "out of memory";
    case EFP_BAD_ARGUMENT:
        return "an index, count, pointer, ddof or communicator does not fit the call, a request is "
               "still pending, or shared ids were never made";
    case EFP_OUT_OF_RANGE:
        return "a total passed 2**3200, the largest magnitude that an accumulator holds";
    case EFP_INTEGER_OVERFLOW:
        return "the exact result does not fit its integer dtype; give dtype= or out= a wider "
               "or floating one";
    case EFP_NOT_FINITE:
        return "the result is NaN or infinite, which an integer dtype cannot hold; give a "
               "floating dtype. Too few values for min_count also give NaN, as at the ends of "
               "windows";
    case EFP_ZERO_WEIGHT:
        return "weights sum to zero, can't be normalized";
    case EFP_INTERRUPTED:
        return "the call was interrupted";
    case EFP_BAD_KERNEL:
        return "the kernel is unknown, or this CPU does not support it";
    case EFP_DAMAGED_BYTES:
        return "the bytes are truncated, damaged or not written by efp";
    case EFP_NEWER_FORMAT:
        return "the bytes have a newer format version than this efp reads; upgrade efp";
    case EFP_TRANSPORT_LOW_BITS:
        return "a total has bits below 2**-108, which the transport cannot hold; the Fortran codes "
               "cut each summand there, and adding efp_truncate(x) in place of x gives their bins";
    case EFP_TRANSPORT_TOO_LARGE:
        return "a slot is above 2**53 / ranks in magnitude, so the sum of the buffers could round";
    case EFP_TRANSPORT_DAMAGED:
        return "not a transport buffer: it needs seven slots for each value, all integers of at "
               "most 2**53 in magnitude unless the value met NaN or an infinity, and the "
               "last of them must not be negative";
    case EFP_TOO_MANY_RANKS:
        return "the number of ranks must be between 1 and MAX_RANKS (131072)";
    case EFP_RANK_FAILED:
        return "another rank failed in this call; its own error names the cause";
    case EFP_MISMATCH:
        return "the ranks disagree on the operation, its options, the result's shape or dtype, or "
               "the keys";
    case EFP_COMM_FAILED:
        return "MPI is not running, or reported an error";
    case EFP_BAD_SHAPE:
        return "the weights and the mask must each be a scalar, or have the shape of the values or "
               "of their last axes (in Fortran, their first), and the two arrays of a dot product "
               "must have one shape. Ids must have the shape of the values or of those axes, and a "
               "result by id must have the values' kept axes. Pass an assumed-size array as a "
               "section, such as w(:n)";
    case EFP_BAD_COUNT:
        return "the number of totals does not fit the length of the values' first axis (in "
               "Fortran, their last), the list, the buffer, the request, or a capacity of 1 to "
               "2**20; or the axis of ids does not have one entry for each of the shared ids";
    case EFP_BAD_TYPE:
        return "the call does not take an array or result of that type";
    case EFP_UNKNOWN_SIZE:
        return "an array's last extent is unknown";
    case EFP_BAD_ID:
        return "an id is outside the result. In C, ids count from 0, and -1 leaves an element out; "
               "in Fortran they count from 1, and 0 does";
    case EFP_BAD_GLOBAL_ID:
        return "a rank's global ids must be distinct and not negative";
    case EFP_BAD_PRODUCT:
        return "the shapes do not fit a matrix product. It takes two matrices, or a matrix and a "
               "vector, whose summed axes have one length, and the result has their other axes. A "
               "sparse matrix has one more start than the result has rows, and a column for each "
               "entry";
    case EFP_BAD_COLUMN:
        return "a column of the sparse matrix is outside the vector. In C, columns count from 0, "
               "and in Fortran from 1";
    case EFP_BAD_STARTS:
        return "the starts of a sparse matrix's rows must begin at 0 (in Fortran, at 1), never "
               "fall, and not pass the end of its entries";
    }
    return "unknown status";
}
