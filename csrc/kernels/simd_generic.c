#define WIDTH 2
#define UNIT "../simd/unit.h"
#include "simd/target.h"
