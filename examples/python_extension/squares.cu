#define Py_LIMITED_API 0x03080000  // One file then serves Python 3.8 and every later one.
#include <Python.h>

__global__ void AddSquares(unsigned long long* sum) { atomicAdd(sum, 1ull * blockIdx.x * blockIdx.x); }

static PyObject* SumOfSquares(PyObject*, PyObject* arguments) {
  int count;
  if (!PyArg_ParseTuple(arguments, "i", &count)) return nullptr;
  unsigned long long sum = 0, *on_device = nullptr;
  if (cudaMalloc(&on_device, sizeof sum) == cudaSuccess) {
    cudaMemset(on_device, 0, sizeof sum);
    AddSquares<<<count, 1>>>(on_device);
    cudaMemcpy(&sum, on_device, sizeof sum, cudaMemcpyDeviceToHost);
    cudaFree(on_device);
  }
  const cudaError_t status = cudaGetLastError();
  if (status != cudaSuccess) return PyErr_Format(PyExc_RuntimeError, "%s", cudaGetErrorString(status));
  return PyLong_FromUnsignedLongLong(sum);
}

static PyObject* ErrorName(PyObject*, PyObject* code) {
  return PyUnicode_FromString(cudaGetErrorName(static_cast<cudaError_t>(PyLong_AsLong(code))));
}

static PyMethodDef methods[] = {
    {"sum_of_squares", SumOfSquares, METH_VARARGS, "Adds the squares of the numbers below a count, on the GPU."},
    {"error_name", ErrorName, METH_O, "Asks the CUDA runtime for the name of an error."},
    {},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "squares", nullptr, -1, methods};

PyMODINIT_FUNC PyInit_squares() { return PyModule_Create(&definition); }
