! The body of efp_add for a scalar, after the declarations of totals, values and weights.
logical, intent(in), target, optional :: mask(..)
integer, intent(out), optional :: status
type(section) :: sections(3)
integer(c_int) :: code
if (given(weights) .or. present(mask)) then
    call describe_operands(sections, values, weights, mask)
    call add_sections(totals, sections, status)
else
    call c_add_scalar(c_loc(totals), c_loc(values), type_of(digits(values)), code)
    if (code /= EFP_OK .or. present(status)) call report(code, status)
end if
