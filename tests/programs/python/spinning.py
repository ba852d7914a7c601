"""Stands in for a framework on the fake driver."""

import ctypes

driver = ctypes.CDLL("libcuda.so.1")
driver.cuInit(0)


def spin(ms):
    length = ctypes.c_double(ms)
    parameters = (ctypes.c_void_p * 1)(ctypes.addressof(length))
    driver.cuLaunchKernel(None, 1, 1, 1, 1, 1, 1, 0, None, parameters, None)


class cuda:
    synchronize = staticmethod(driver.cuCtxSynchronize)


spin(0.01)
cuda.synchronize()
