! The body of efp_add for totals, after the declarations of values and weights.
type(efp_total), intent(inout), target, contiguous :: totals(..)
logical, intent(in), target, optional :: mask(..)
integer, intent(out), optional :: status
type(section) :: sections(3)
integer(c_int) :: code
if (rank(totals) == 0 .and. rank(values) == 0 .and. .not. (given(weights) .or. present(mask))) then
    call c_add_scalar(c_loc(totals), c_loc(values), type_of(digits(values)), code)
else if (rank(totals) > 1) then
    code = EFP_BAD_COUNT
else
    include 'efp_sections.inc'
    call c_add(c_loc(totals), merge(-1_c_size_t, length(totals), rank(totals) == 0), sections, code)
end if
if (code /= EFP_OK .or. present(status)) call report(code, status)
