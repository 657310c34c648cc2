#define WIDTH 2
#define UNIT "../extremes/unit.h"
#include "simd/target.h"
