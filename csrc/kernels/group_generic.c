#define WIDTH 2
#define UNIT "../group/unit.h"
#include "simd/target.h"
