#pragma once

void read_clock_as_vendor(long count);
