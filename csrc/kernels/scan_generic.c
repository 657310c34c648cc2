#define WIDTH 2
#define UNIT "../scan/unit.h"
#include "simd/target.h"
