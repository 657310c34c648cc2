#define WIDTH 8
#define UNIT "../product/unit.h"
#include "simd/target.h"
