#define WIDTH 4
#define UNIT "../product/unit.h"
#include "simd/target.h"
