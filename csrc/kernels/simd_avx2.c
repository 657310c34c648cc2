#define WIDTH 4
#define UNIT "../simd/unit.h"
#include "simd/target.h"
