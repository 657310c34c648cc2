#define WIDTH 8
#define UNIT "../extremes/unit.h"
#include "simd/target.h"
