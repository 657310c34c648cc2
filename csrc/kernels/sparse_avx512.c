#define WIDTH 8
#define UNIT "../sparse/unit.h"
#include "simd/target.h"
