#define WIDTH 2
#define UNIT "../ball/unit.h"
#include "simd/target.h"
