#define WIDTH 2
#define UNIT "../sparse/unit.h"
#include "simd/target.h"
