#define WIDTH 8
#define UNIT "../simd/unit.h"
#include "simd/target.h"
