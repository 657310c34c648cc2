! The arguments that every form of efp_add has.
type(efp_accumulator), intent(inout) :: acc
integer, intent(in) :: index
integer, intent(out), optional :: status
