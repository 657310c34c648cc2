#define WIDTH 4
#define UNIT "../ball/unit.h"
#include "simd/target.h"
