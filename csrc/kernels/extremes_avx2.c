#define WIDTH 4
#define UNIT "../extremes/unit.h"
#include "simd/target.h"
