! Describes values, weights and mask.
sections%rank = ABSENT
call describe(values, type_of(digits(values)), sections(1))
if (given(weights)) call describe(weights, type_of(digits(weights)), sections(2))
if (present(mask)) call describe(mask, BOOL, sections(3))
