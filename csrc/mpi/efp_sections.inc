! Describes values, weights and mask.
sections%rank = ABSENT
call describe(values, sections(1))
if (given(weights)) call describe(weights, sections(2))
if (present(mask)) call describe(mask, sections(3))
