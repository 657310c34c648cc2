#define WIDTH 4
#define UNIT "../group/unit.h"
#include "simd/target.h"
