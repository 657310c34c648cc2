#define WIDTH 2
#define UNIT "../product/unit.h"
#include "simd/target.h"
