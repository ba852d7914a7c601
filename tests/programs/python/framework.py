"""A framework's events, whose elapsed_time queries both before it asks for the time."""

import ctypes


class Event:
    def __init__(self, cuda):
        self.cuda = cuda
        self.handle = ctypes.c_void_p()
        cuda.cuEventCreate(ctypes.byref(self.handle), 0)

    def record(self):
        self.cuda.cuEventRecord(self.handle, None)

    def elapsed_time(self, stop):
        if self.cuda.cuEventQuery(self.handle) or self.cuda.cuEventQuery(stop.handle):
            return None
        ms = ctypes.c_float()
        self.cuda.cuEventElapsedTime_v2(ctypes.byref(ms), self.handle, stop.handle)
        return ms.value
