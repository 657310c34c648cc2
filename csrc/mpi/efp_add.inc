! The body of efp_add for an array, after the declarations of totals, values and weights.
logical, intent(in), target, optional :: mask(..)
integer, intent(out), optional :: status
type(section) :: sections(3)
call describe_operands(sections, values, weights, mask)
call add_sections(totals, sections, status)
