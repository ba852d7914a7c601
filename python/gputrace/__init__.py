"""Checks whether the GPU timings that a program prints are true."""
