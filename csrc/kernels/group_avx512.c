#define WIDTH 8
#define UNIT "../group/unit.h"
#include "simd/target.h"
