#define WIDTH 8
#define UNIT "../scan/unit.h"
#include "simd/target.h"
