#include "support/script.h"

TEST_CASES(scripts)
{
    add_script_cases("sim/net");
}
