import ctypes
import pathlib
import unittest

import squares


class WithoutGpu(unittest.TestCase):
    def test_has_its_own_runtime(self):
        self.assertEqual(squares.error_name(2), "cudaErrorMemoryAllocation")
        self.assertNotIn("libcudart", pathlib.Path("/proc/self/maps").read_text())

    def test_exports_only_its_entry_point(self):
        library = ctypes.CDLL(squares.__file__)
        self.assertTrue(hasattr(library, "PyInit_squares"))
        self.assertFalse(hasattr(library, "cudaMalloc"))


class OnGpu(unittest.TestCase):
    def test_sum_of_squares(self):
        self.assertEqual(squares.sum_of_squares(1000), sum(i * i for i in range(1000)))


if __name__ == "__main__":
    unittest.main()
