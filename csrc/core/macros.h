/* What C lacks. */
#ifndef EFP_MACROS_H
#define EFP_MACROS_H

/* Unoptimised, every inlined call keeps its own variables, and the sweeps overflow the stack. */
#ifdef __OPTIMIZE__
#define EFP_INLINE static inline __attribute__((always_inline))
#else
#define EFP_INLINE static inline
#endif

#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define GREATEST(a, b) ((a) > (b) ? (a) : (b))

/* A loop over the numbers of the set bits of an unsigned, in rising order. */
#define EACH_BIT(number, set)                                     \
    for (int rest_ = (int)(set), (number) = 0;                    \
         rest_ && ((number) = __builtin_ctz((unsigned)rest_), 1); \
         rest_ = (int)((unsigned)rest_ & ((unsigned)rest_ - 1)))

#endif
