#define WIDTH 4
#define UNIT "../scan/unit.h"
#include "simd/target.h"
