#define WIDTH 4
#define UNIT "../sparse/unit.h"
#include "simd/target.h"
